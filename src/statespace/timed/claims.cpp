// A token is known only by its position in its place's order, so classes that differ in nothing else are equal.
#include "statespace/timed/claims.hpp"

#include <algorithm>

namespace pnsim::statespace::timed {
namespace {

std::vector<Tokens> positions_in(net::PlaceId place, const std::vector<Claim>& claims) {
    std::vector<Tokens> positions;
    for (const Claim& claim : claims) {
        if (claim.place == place) positions.push_back(claim.position);
    }
    return positions;
}

/// The first position that is not among the sorted ones, from `position` on.
Tokens first_besides(const std::vector<Tokens>& sorted, Tokens position) {
    for (auto next = std::ranges::lower_bound(sorted, position); next != sorted.end() && *next <= position; ++next)
        position = *next + 1;
    return position;
}

}  // namespace

ClaimRule::Positions ClaimRule::claimed(net::PlaceId place, net::TransitionId transition) const {
    Positions positions;
    for (const Clock& clock : clocks_) {
        if (transition != net::none && clock.transition != transition) continue;
        for (const Claim& claim : clock.claims) {
            if (claim.place == place) positions.push_back(claim.position);
        }
    }
    std::ranges::sort(positions);
    positions.erase(std::unique(positions.begin(), positions.end()), positions.end());
    return positions;
}

/// Adds the next tokens that are not passed over, until `wanted` are chosen or none is left.
void ClaimRule::extend(Positions& chosen, Tokens wanted, net::PlaceId place, Tokens tokens,
                       Positions passed_over) const {
    if (std::ssize(chosen) >= wanted) return;
    passed_over.insert(passed_over.end(), chosen.begin(), chosen.end());
    std::ranges::sort(passed_over);
    if (net_.places[place].order != Order::random) {
        for (Tokens next = first_besides(passed_over, 0); next < tokens && std::ssize(chosen) < wanted;
             next = first_besides(passed_over, next + 1))
            chosen.push_back(next);
        return;
    }
    // The tokens that nobody claims are all alike, so the first of them stands for the rest.
    Positions candidates = claimed(place, net::none);
    Positions known = candidates;
    known.insert(known.end(), passed_over.begin(), passed_over.end());
    std::ranges::sort(known);
    std::erase_if(candidates, [&](Tokens position) { return std::ranges::binary_search(passed_over, position); });
    for (Tokens unclaimed = first_besides(known, 0); std::ssize(chosen) < wanted;) {
        const std::size_t count = candidates.size() + (unclaimed < tokens ? 1 : 0);
        if (count == 0) return;
        const std::size_t choice = choices_.pick(count);
        if (choice == candidates.size()) {
            chosen.push_back(std::exchange(unclaimed, first_besides(known, unclaimed + 1)));
        } else {
            chosen.push_back(candidates[choice]);
            candidates.erase(candidates.begin() + static_cast<std::ptrdiff_t>(choice));
        }
    }
}

void ClaimRule::complete(Clock& clock, const net::Marking& marking) const {
    const net::MarkingRule rule(net_, marking);
    for (const net::ArcEffect& effect : net_.transitions[clock.transition].effects) {
        if (!effect.takes() || !plan_.claims_matter[effect.place]) continue;
        Positions own = positions_in(effect.place, clock.claims);
        const std::size_t held = own.size();
        extend(own, rule.count(effect.pre), effect.place, marking[effect.place],
               claimed(effect.place, clock.transition));
        for (std::size_t i = held; i < own.size(); ++i) clock.claims.push_back({effect.place, own[i]});
    }
    std::ranges::stable_sort(clock.claims, {}, &Claim::place);
    clock.has_lost_claim = false;
}

/// Removes the listed tokens from the place or, with `listed_stay`, all others.
void ClaimRule::renumber(net::PlaceId place, Positions listed, bool listed_stay) const {
    std::ranges::sort(listed);
    for (Clock& clock : clocks_) {
        const auto is_lost = [&](const Claim& claim) {
            return claim.place == place && std::ranges::binary_search(listed, claim.position) != listed_stay;
        };
        if (std::erase_if(clock.claims, is_lost) > 0) clock.has_lost_claim = true;
        for (Claim& claim : clock.claims) {
            if (claim.place != place) continue;
            const Tokens before = std::ranges::lower_bound(listed, claim.position) - listed.begin();
            claim.position = listed_stay ? before : claim.position - before;
        }
    }
}

bool ClaimRule::follow(net::TransitionId fired, const std::vector<Claim>& own, const net::Marking& before) const {
    const net::MarkingRule rule(net_, before);
    for (const net::ArcEffect& effect : net_.transitions[fired].effects) {
        const net::PlaceId place = effect.place;
        if (!plan_.claims_matter[place] || claimed(place, net::none).empty()) continue;
        const net::Transfer<Tokens> moved = rule.transfer(fired, effect);
        const Tokens gain = moved.left + moved.accepted - before[place];
        if (gain >= 0) {
            // In a stack the new tokens come before all others.
            for (Clock& clock : clocks_) {
                for (Claim& claim : clock.claims)
                    claim.position += claim.place == place && net_.places[place].order == Order::lifo ? gain : 0;
            }
            continue;
        }
        // Of the tokens that are taken, the first stay where they are if as many are put straight back.
        const Tokens listed = effect.reset ? moved.accepted : rule.count(effect.pre);
        if (listed > most_claims) return false;
        const Tokens by_arcs = std::min(listed, rule.count(effect.pre));
        Positions taken = positions_in(place, own);
        taken.resize(std::min(taken.size(), static_cast<std::size_t>(by_arcs)));
        extend(taken, by_arcs, place, before[place], claimed(place, fired));
        extend(taken, listed, place, before[place], {});
        if (!effect.reset) taken.erase(taken.begin(), taken.begin() + moved.accepted);
        renumber(place, std::move(taken), effect.reset);
    }
    std::erase_if(clocks_, [&](const Clock& clock) {
        return clock.has_lost_claim && net_.transitions[clock.transition].clock == ClockRule::token;
    });
    return true;
}

}  // namespace pnsim::statespace::timed
