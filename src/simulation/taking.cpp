// Which tokens a transition takes, what formulas may ask about them, and their way into and out of lineups.
#include <algorithm>

#include "simulation/elaborate.hpp"

namespace pnsim::simulation {

void Elaborate::stage(Run& run, Rank rank) {
    const Detail& detail = run.plan->details[rank];
    const ClockId clock = spend_clock(run, rank);
    for (const LinkPlan& link : detail.handed_in) {
        Ring& ring = run.places[link.place].ring;
        if (link.lineup != none) {
            slots_.clear();
            choose(detail, link, clock, -link.change);
            for (const Slot slot : slots_) {
                const Token& token = ring.push() = lineups_[link.lineup][slot];
                if (link.joins) roll_.unspot(token, link.place, slot);
                remove(run, rank, link, slot, clock);
            }
        }
        for (std::uint32_t n = 0; link.crosses && n < -link.change; ++n) {
            roll_.leave(run, ring[n], link.flow, detail, Roll::Fate::served);
        }
    }
    if (clock != none) discard(detail, clock);
}

void Elaborate::line_up(Run& run, Rank rank) {
    const Detail& detail = run.plan->details[rank];
    for (const LinkPlan& link : detail.handed_out) {
        Ring& ring = run.places[link.place].ring;
        for (Tokens n = link.change; link.crosses && n > 0; --n) {
            ring[ring.size() - static_cast<std::uint32_t>(n)] = roll_.arrive(run, link.flow, &detail);
        }
        while (link.lineup != none && ring.size() > 0) admit(run, link.place, ring.pop());
    }
}

void Elaborate::bring(Run& run, PlaceId place, Tokens count) {
    if (run.plan->places[place].storage == Storage::count) return;
    const FlowId flow = run.plan->followed_flow(place);
    for (Tokens n = 0; n < count; ++n) {
        admit(run, place, flow == none ? Token{run.stamp, run.stamp} : roll_.arrive(run, flow, nullptr));
    }
}

void Elaborate::admit(Run& run, PlaceId place, const Token& token) {
    const PlacePlan& planned = run.plan->places[place];
    if (planned.lineup == none) {
        run.places[place].ring.push() = token;
        return;
    }
    const Slot slot = lineups_[planned.lineup].add(token);
    if (!planned.joins.empty()) roll_.spot(*run.plan, token, place, slot);
}

void Elaborate::remove(Run& run, Rank rank, const LinkPlan& link, Slot slot, ClockId clock) {
    lineups_[link.lineup].remove(slot, [&](std::uint32_t list, ClockId claimant) {
        const Rank owner = run.plan->places[link.place].claimants[list - 1];
        if (owner != rank || claimant != clock) rob(run.plan->details[owner], claimant, link.place, slot);
    });
}

/// Ends the clock that has run out, and returns it if it was in a bank.
ClockId Elaborate::spend_clock(Run& run, Rank rank) {
    const Detail& detail = run.plan->details[rank];
    if (detail.picks) run.pick_token(rank);
    if (!detail.has_bank) return none;
    ClockBank& bank = banks_[detail.bank];
    const ClockId clock = bank.next_to_fire(run.streams[rank].clock);
    // Rounding must not part the clocks that run out together.
    const bool is_due = run.events.leaf(rank) <= run.events.last_key(run.now);  // and not cut short by hand
    if (bank.speed() != 1 && run.plan->step == 0 && is_due)
        bank.anchor(run.origin + run.now, bank[clock].due, bank.speed());
    if (detail.carries) run.places[detail.ring].ring.push_front(bank[clock].token);
    bank.detach(clock);
    return clock;
}

/// Appends what one link takes from its lineup: the matched customer's tokens, the clock's claims, or the next.
void Elaborate::choose(const Detail& detail, const LinkPlan& link, ClockId clock, Tokens wanted) {
    const std::size_t begin = slots_.size();
    const std::size_t end = begin + static_cast<std::size_t>(wanted);
    const Lineup& lineup = lineups_[link.lineup];
    if (link.claims != Lineup::everyone && clock != none) {
        for (const Claim& claim : banks_[detail.bank][clock].claims) {
            if (claim.link == link.index && slots_.size() < end) slots_.push_back(claim.slot);
        }
        top_up(lineup, link.claims, slots_.size(), end);
    } else if (link.joins && detail.join != nullptr && std::ranges::count(detail.join->from, link.index) > 0) {
        roll_.append_slots(roll_.match(detail), link.place, wanted, slots_);
    }
    top_up(lineup, Lineup::everyone, begin, end);
}

/// Appends the next of a list until there are `end` slots, but none of those from `begin` on a second time.
void Elaborate::top_up(const Lineup& lineup, std::uint32_t list, std::size_t begin, std::size_t end) {
    if (slots_.size() >= end) return;
    const bool may_repeat = slots_.size() > begin;
    if (may_repeat) sort_chosen(begin);
    for (Slot slot = lineup.first(list); slot != none; slot = lineup.next(list, slot)) {
        if (!may_repeat || !std::ranges::binary_search(chosen_, slot)) slots_.push_back(slot);
        if (slots_.size() == end) return;
    }
}

void Elaborate::sort_chosen(std::size_t begin) {
    chosen_.assign(slots_.begin() + static_cast<std::ptrdiff_t>(begin), slots_.end());
    std::ranges::sort(chosen_);
}

/// Fills in what each link takes and wipes.
void Elaborate::choose_tokens(Run& run, const Detail& detail, ClockId clock) {
    slots_.clear();
    Transfer* transfer = transfers_.data();
    for (const LinkPlan& link : detail.links) {
        transfer->take = count(link.link->take, {run});
        transfer->gone = link.link->reset ? run.places[link.place].tokens : transfer->take;
        transfer->first_slot = slots_.size();
        if (link.lineup != none && transfer->gone > 0) {
            choose(detail, link, clock, transfer->take);
            top_up(lineups_[link.lineup], Lineup::everyone, transfer->first_slot,
                   transfer->first_slot + static_cast<std::size_t>(transfer->gone));
        }
        ++transfer;
    }
}

/// Among the chosen tokens of a later part of a hold.
Token& Elaborate::carrier_of_saved_values(Run& run, const Detail& detail) {
    const LinkPlan& lane = *std::ranges::find(detail.links, detail.transition->saved_from, &LinkPlan::place);
    return chosen(run, lane, transfers_[lane.index], 0);
}

/// For a part of a hold that saves values, once its new tokens are made. The last part lets the values go.
void Elaborate::hand_on_saved_values(Run& run, const Detail& detail, const Traits& traits) {
    const net::Transition& part = *detail.transition;
    const std::uint32_t values =
        part.saved_from == none ? save_values(part, {run, traits}) : carrier_of_saved_values(run, detail).tag;
    if (part.saved_to == none) return saved_values_.give_back(values);
    const LinkPlan& lane = *std::ranges::find(detail.links, part.saved_to, &LinkPlan::place);
    fresh(transfers_[lane.index], 0).tag = values;
}

Elaborate::Traits Elaborate::traits_of_chosen(Run& run, const Detail& detail) {
    const Plan& plan = *run.plan;
    double born = run.stamp;
    std::size_t singles = 0;
    party_.clear();
    for (std::uint32_t i = 0; i < detail.links.size(); ++i) {
        const LinkPlan& link = detail.links[i];
        if (link.storage == Storage::count) continue;
        double since = run.stamp;
        for (Tokens n = 0; n < transfers_[i].take; ++n) {
            const Token& token = chosen(run, link, transfers_[i], n);
            since = std::min(since, token.since);
            if (link.flow == none) continue;
            born = std::min(born, token.born);
            if (plan.batches[link.flow]) {
                roll_.append_party(token, party_);
            } else {
                ++singles;
            }
        }
        waited_[link.place] = (run.stamp - since) / plan.timebase.per_unit();
    }
    if (party_.size() > 1) roll_.put_in_order(party_);
    const bool has_saved = detail.transition->saved_from != none;
    return {.waited = waited_.data(),
            .age = (run.stamp - born) / plan.timebase.per_unit(),
            .size = static_cast<double>(singles + party_.size()),
            .saved = has_saved ? saved_values_[carrier_of_saved_values(run, detail).tag].data() : nullptr};
}

Elaborate::Traits Elaborate::traits(Run& run, const Detail& detail, ClockId clock) {
    choose_tokens(run, detail, clock);
    return traits_of_chosen(run, detail);
}

}  // namespace pnsim::simulation
