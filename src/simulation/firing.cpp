// An intricate firing: which tokens go, how many come, and what becomes of their customers.
#include <algorithm>

#include "model/words.hpp"
#include "simulation/elaborate.hpp"

namespace pnsim::simulation {
namespace {

using net::Link;
using net::Route;

template <class T>
std::uint32_t size_of(const std::vector<T>& items) {
    return static_cast<std::uint32_t>(items.size());
}

}  // namespace

void Elaborate::fire(Run& run, Rank rank) {
    const Plan& plan = *run.plan;
    const Detail& detail = plan.details[rank];
    ClockId clock = none;
    if (detail.claims) {
        ClockBank& bank = bank_of(run, rank);
        clock = bank.next_to_fire(run.streams[rank].clock);
        // Rounding must not part the clocks that run out together.
        if (plan.step == 0 && bank.speed() != 1) bank.anchor(run.origin + run.now, bank[clock].due, bank.speed());
        bank.detach(clock);
    }
    choose_tokens(run, rank, clock);
    count_outputs(run, rank, detail.inspects_tokens ? traits_of_chosen(run, rank) : Traits{});

    const std::vector<Link>& links = detail.transition->links;
    for (const Route& route : detail.transition->routes) {
        if (plan.followed[route.flow]) follow(run, detail, route);
    }
    for (std::uint32_t i = 0; i < links.size(); ++i) {
        const Transfer& transfer = transfers_[i];
        if (transfer.lost == 0 && !links[i].reset) continue;
        const FlowId flow = plan.net->places[links[i].place].flow;
        if (flow == none || !plan.followed[flow]) continue;
        see_off(run, detail, i, transfer.wiped);
        for (const Token& token : transfer.fresh.of(fresh_).last(static_cast<std::size_t>(transfer.lost))) {
            roll_.leave(run, token, links[i].place, detail, Roll::Fate::lost);
        }
    }
    for (std::uint32_t i = 0; i < links.size(); ++i) apply(run, rank, i, clock);
    if (clock != none) discard(run, rank, clock);
}

/// Fills in what each link takes: the clock's claims, or the matched customer's tokens, or the next in order.
void Elaborate::choose_tokens(Run& run, Rank rank, ClockId clock) {
    const Detail& detail = run.plan->details[rank];
    const std::vector<Link>& links = detail.transition->links;
    if (transfers_.size() < links.size()) transfers_.resize(links.size());
    slots_.clear();
    for (std::uint32_t i = 0; i < links.size(); ++i) {
        const Link& link = links[i];
        Transfer& transfer = transfers_[i] = {.take = count(link.take, {run})};
        if (run.plan->places[link.place].storage != Storage::lineup || (transfer.take == 0 && !link.reset)) continue;
        Lineup& lineup = lineup_of(run, link.place);
        const std::uint32_t begin = size_of(slots_);
        if (detail.join != nullptr && std::ranges::count(detail.join->from, i) > 0) {
            roll_.append_slots(roll_.match(*run.plan, rank), link.place, transfer.take, slots_);
        } else if (clock != none) {
            for (const Claim& claim : bank_of(run, rank)[clock].claims) {
                if (claim.link == i && size_of(slots_) - begin < transfer.take) slots_.push_back(claim.slot);
            }
            choose_from(lineup, detail.links[i].claims, begin, transfer.take, false);
        }
        choose_from(lineup, Lineup::everyone, begin, transfer.take, true);
        transfer.taken = {begin, size_of(slots_)};
        if (!link.reset) continue;
        choose_from(lineup, Lineup::everyone, begin, run.places[link.place].tokens, true);
        transfer.wiped = {transfer.taken.end, size_of(slots_)};
    }
}

/// Tops the slots from `begin` on up to `wanted`; if `check`, those already there may be in the list too.
void Elaborate::choose_from(Lineup& lineup, std::uint32_t list, std::size_t begin, Tokens wanted, bool check) {
    const std::size_t end = begin + static_cast<std::size_t>(wanted);
    if (slots_.size() >= end) return;
    std::vector<Slot> chosen;
    if (check && slots_.size() > begin) {
        chosen.assign(slots_.begin() + static_cast<std::ptrdiff_t>(begin), slots_.end());
        std::ranges::sort(chosen);
    }
    for (Slot slot = lineup.first(list); slot != none && slots_.size() < end; slot = lineup.next(list, slot)) {
        if (!std::ranges::binary_search(chosen, slot)) slots_.push_back(slot);
    }
}

Elaborate::Traits Elaborate::traits_of_chosen(Run& run, Rank rank) {
    const Plan& plan = *run.plan;
    const std::vector<Link>& links = plan.details[rank].transition->links;
    double since = run.stamp;
    double born = run.stamp;
    std::size_t singles = 0;
    party_.clear();
    for (std::uint32_t i = 0; i < links.size(); ++i) {
        const FlowId flow = plan.net->places[links[i].place].flow;
        for (const Slot slot : transfers_[i].taken.of(slots_)) {
            const Token& token = lineup_of(run, links[i].place)[slot];
            since = std::min(since, token.since);
            if (flow == none || !plan.followed[flow]) continue;
            born = std::min(born, token.born);
            if (plan.batches[flow]) {
                party_.insert(party_.end(), roll_.party(token).begin(), roll_.party(token).end());
            } else {
                ++singles;
            }
        }
    }
    if (party_.size() > 1) roll_.put_in_order(party_);
    return {.waited = (run.stamp - since) / plan.timebase.per_unit(),
            .age = (run.stamp - born) / plan.timebase.per_unit(),
            .size = static_cast<double>(singles + party_.size()),
            .since = since};
}

Elaborate::Traits Elaborate::traits(Run& run, Rank rank, ClockId clock) {
    if (!run.plan->details[rank].inspects_tokens) return {};
    choose_tokens(run, rank, clock);
    return traits_of_chosen(run, rank);
}

ClockId Elaborate::earliest_clock(const Run& run, Rank rank) {
    return run.plan->details[rank].claims ? bank_of(run, rank).earliest() : none;
}

void Elaborate::count_outputs(Run& run, Rank rank, const Traits& traits) {
    const net::Transition& transition = *run.plan->details[rank].transition;
    const Token blank{.since = transition.passes_waited ? traits.since : run.stamp, .born = run.stamp};
    fresh_.clear();
    for (std::uint32_t i = 0; i < transition.links.size(); ++i) {
        const Link& link = transition.links[i];
        Transfer& transfer = transfers_[i];
        transfer.put = count(link.put, {run, traits});
        if (transfer.put == 0) continue;
        const net::Place& place = run.plan->net->places[link.place];
        const Tokens room = place.capacity - (link.reset ? 0 : run.places[link.place].tokens - transfer.take);
        if (place.capacity < net::unlimited && transfer.put > room) {
            if (transition.when_full == WhenFull::wait) {
                run.fail(transition.position,
                         quote(transition.name) + " puts more tokens than fit " + quote(place.name),
                         "The weight depends on which clock runs out; use firing=hold, or when_full=lose");
            }
            transfer.lost = transfer.put - room;
            run.counted.transitions[static_cast<std::size_t>(&transition - run.plan->net->transitions.data())].lost +=
                static_cast<double>(transfer.lost);
        }
        if (run.plan->places[link.place].storage == Storage::count) continue;
        if (transfer.put > Plan::most_tracked) run.check_tracked(link.place, transfer.put);
        transfer.fresh.begin = size_of(fresh_);
        for (Tokens n = 0; n < transfer.put; ++n) fresh_.push_back(blank);
        transfer.fresh.end = size_of(fresh_);
    }
}

void Elaborate::follow(Run& run, const Detail& detail, const Route& route) {
    const std::vector<Link>& links = detail.transition->links;
    for (const std::uint32_t i : route.to) transfers_[i].routed = true;
    if (route.kind == Route::Kind::move && transfers_[route.from[0]].take != transfers_[route.to[0]].put) {
        run.fail(detail.transition->position,
                 quote(detail.transition->name) + " puts more or fewer tokens than it takes",
                 "Say what becomes of the customers: set customers to merge, split or fork");
    }
    if (route.kind == Route::Kind::enter) {
        for (const std::uint32_t i : route.to) {
            for (std::uint32_t n = transfers_[i].fresh.begin; n < transfers_[i].fresh.end; ++n) {
                fresh_[n].tag = roll_.arrive(run, links[i].place, &detail).tag;
            }
        }
    } else if (run.plan->batches[route.flow]) {
        follow_batches(run, detail, route);
    } else if (route.kind == Route::Kind::move) {
        std::uint32_t n = transfers_[route.to[0]].fresh.begin;
        for (const Slot slot : transfers_[route.from[0]].taken.of(slots_)) {
            fresh_[n++].take_customers_of(lineup_of(run, links[route.from[0]].place)[slot]);
        }
        return;
    }
    for (const std::uint32_t i : route.from) see_off(run, detail, i, transfers_[i].taken);
}

/// The new tokens are seated before the old ones leave, so a customer who stays in a flow never seems to depart.
void Elaborate::follow_batches(Run& run, const Detail& detail, const Route& route) {
    const std::vector<Link>& links = detail.transition->links;
    if (route.to.empty()) return;
    party_.clear();
    for (const std::uint32_t i : route.from) {
        for (const Slot slot : transfers_[i].taken.of(slots_)) {
            const std::vector<CustomerId>& party = roll_.party(lineup_of(run, links[i].place)[slot]);
            party_.insert(party_.end(), party.begin(), party.end());
        }
    }
    if (route.kind != Route::Kind::move && party_.size() > 1) roll_.put_in_order(party_);
    Tokens put = 0;
    for (const std::uint32_t i : route.to) put += transfers_[i].put;
    if (route.from.empty() && put > 0) party_.push_back(roll_.create());
    if (route.kind == Route::Kind::split && put != std::ssize(party_)) {
        run.fail(detail.transition->position,
                 quote(detail.transition->name) + " splits " + std::to_string(party_.size()) + " customers into " +
                     std::to_string(put) + " tokens",
                 "Give its output arc the weight size");
    }
    std::span<const CustomerId> rest = party_;
    for (const std::uint32_t i : route.to) {
        for (std::uint32_t n = transfers_[i].fresh.begin; n < transfers_[i].fresh.end; ++n) {
            std::size_t share = route.kind == Route::Kind::split ? 1 : rest.size();
            if (route.kind == Route::Kind::move) {
                const Slot slot = slots_[transfers_[route.from[0]].taken.begin + n - transfers_[i].fresh.begin];
                share = roll_.party(lineup_of(run, links[route.from[0]].place)[slot]).size();
            }
            fresh_[n].take_customers_of(roll_.seat(run, rest.first(share), links[i].place, &detail));
            if (route.kind != Route::Kind::fork) rest = rest.subspan(share);
        }
    }
}

void Elaborate::see_off(Run& run, const Detail& detail, std::uint32_t link, Range slots) {
    const PlaceId place = detail.transition->links[link].place;
    for (const Slot slot : slots.of(slots_)) {
        const Token& token = lineup_of(run, place)[slot];
        if (!run.plan->places[place].joins.empty()) roll_.unspot(token, place, slot);
        roll_.leave(run, token, place, detail, Roll::Fate::served);
    }
}

void Elaborate::apply(Run& run, Rank rank, std::uint32_t index, ClockId clock) {
    const Detail& detail = run.plan->details[rank];
    const Link& link = detail.transition->links[index];
    const Transfer& transfer = transfers_[index];
    const Tokens delivered = transfer.put - transfer.lost;
    const Tokens delta = delivered - (link.reset ? run.places[link.place].tokens : transfer.take);
    run.change<true>({&run.places[link.place], delta, static_cast<double>(delta)}, run.stamp);
    if (delta > 0) run.counted.places[link.place].added += static_cast<double>(delta);
    if (delta < 0) run.counted.removed[detail.links[index].outlet] -= static_cast<double>(delta);
    const Storage storage = run.plan->places[link.place].storage;
    if (storage == Storage::lineup) replace_in_lineup(run, rank, index, clock);
    if (storage != Storage::ring) return;
    for (const Token& token : transfer.fresh.of(fresh_).first(static_cast<std::size_t>(delivered))) {
        run.places[link.place].ring.push() = token;
    }
}

/// A token that is put straight back keeps its position, its time and the claims on it.
void Elaborate::replace_in_lineup(Run& run, Rank rank, std::uint32_t index, ClockId clock) {
    const Detail& detail = run.plan->details[rank];
    const PlaceId place = detail.transition->links[index].place;
    const PlacePlan& planned = run.plan->places[place];
    const Transfer& transfer = transfers_[index];
    Lineup& lineup = lineup_of(run, place);
    const auto gone = Range{transfer.taken.begin, std::max(transfer.taken.end, transfer.wiped.end)}.of(slots_);
    const auto come = transfer.fresh.of(fresh_).first(static_cast<std::size_t>(transfer.put - transfer.lost));
    for (std::size_t n = come.size(); n < gone.size(); ++n) {
        run.record(run.plan->outlets[detail.links[index].outlet].series, run.stamp - lineup[gone[n]].since);
        for (std::uint32_t list = 1; list <= planned.claimants.size(); ++list) {
            const ClockId claimant = lineup.claimant(list, gone[n]);
            const Rank owner = planned.claimants[list - 1];
            if (claimant != none && (owner != rank || claimant != clock)) rob(run, owner, claimant, place, gone[n]);
        }
        lineup.remove(gone[n]);
    }
    for (std::size_t n = 0; n < come.size(); ++n) {
        const Slot slot = n < gone.size() ? gone[n] : lineup.add(come[n]);
        if (!transfer.routed) continue;
        lineup[slot].take_customers_of(come[n]);
        if (!planned.joins.empty()) roll_.spot(*run.plan, come[n], place, slot);
    }
}

}  // namespace pnsim::simulation
