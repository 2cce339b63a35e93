// Which tokens a transition takes, what formulas may ask about them, and their way into and out of lineups.
#include <algorithm>

#include "simulation/engine/general_rules.hpp"

namespace pnsim::simulation {

void GeneralRules::stage(Run& run, TransitionSlot slot) {
    const TransitionInfo& info = run.tables->transition_info[slot];
    const ClockId clock = spend_clock(run, slot);
    for (const EffectInfo& effect : info.handed_in) {
        FifoBuffer& fifo = run.places[effect.place].fifo;
        if (effect.token_queue != none) {
            handles_.clear();
            choose(info, effect, clock, -effect.change);
            for (const TokenHandle handle : handles_) {
                const Token& token = fifo.push() = token_queues_[effect.token_queue][handle];
                if (effect.joins) customer_tracker_.unspot(token, effect.place, handle);
                remove(run, slot, effect, handle, clock);
            }
        }
        for (std::uint32_t n = 0; effect.crosses && n < -effect.change; ++n) {
            customer_tracker_.leave(run, fifo[n], effect.flow, info, CustomerTracker::Fate::served);
        }
    }
    if (clock != none) discard(info, clock);
}

void GeneralRules::enqueue(Run& run, TransitionSlot slot) {
    const TransitionInfo& info = run.tables->transition_info[slot];
    for (const EffectInfo& effect : info.handed_out) {
        FifoBuffer& fifo = run.places[effect.place].fifo;
        for (Tokens n = effect.change; effect.crosses && n > 0; --n) {
            fifo[fifo.size() - static_cast<std::uint32_t>(n)] = customer_tracker_.arrive(run, effect.flow, &info);
        }
        while (effect.token_queue != none && fifo.size() > 0) admit(run, effect.place, fifo.pop());
    }
}

void GeneralRules::bring(Run& run, PlaceId place, Tokens count) {
    if (run.tables->places[place].storage == Storage::count) return;
    const FlowId flow = run.tables->followed_flow(place);
    for (Tokens n = 0; n < count; ++n) {
        admit(run, place, flow == none ? Token{run.stamp, run.stamp} : customer_tracker_.arrive(run, flow, nullptr));
    }
}

void GeneralRules::admit(Run& run, PlaceId place, const Token& token) {
    const PlaceInfo& planned = run.tables->places[place];
    if (planned.token_queue == none) {
        run.places[place].fifo.push() = token;
        return;
    }
    const TokenHandle handle = token_queues_[planned.token_queue].add(token);
    if (!planned.joins.empty()) customer_tracker_.spot(*run.tables, token, place, handle);
}

void GeneralRules::remove(Run& run, TransitionSlot slot, const EffectInfo& effect, TokenHandle handle, ClockId clock) {
    token_queues_[effect.token_queue].remove(handle, [&](std::uint32_t list, ClockId claimant) {
        const TransitionSlot owner = run.tables->places[effect.place].claimants[list - 1];
        if (owner != slot || claimant != clock)
            lose_claim(run.tables->transition_info[owner], claimant, effect.place, handle);
    });
}

/// Ends the clock that has run out, and returns it if it was in a bank.
ClockId GeneralRules::spend_clock(Run& run, TransitionSlot slot) {
    const TransitionInfo& info = run.tables->transition_info[slot];
    if (info.picks) run.pick_token(slot);
    if (!info.has_bank) return none;
    ClockBank& bank = banks_[info.bank];
    const ClockId clock = bank.next_to_fire(run.streams[slot].clock);
    // Rounding must not part the clocks that run out together.
    const bool is_due = run.events.leaf(slot) <= run.events.last_key(run.now);  // and not cut short by hand
    if (bank.speed() != 1 && run.tables->step == 0 && is_due)
        bank.anchor(run.origin + run.now, bank[clock].due, bank.speed());
    if (info.carries) run.places[info.fifo].fifo.push_front(bank[clock].token);
    bank.detach(clock);
    return clock;
}

/// Appends what one link takes from its lineup: the matched customer's tokens, the clock's claims, or the next.
void GeneralRules::choose(const TransitionInfo& info, const EffectInfo& effect, ClockId clock, Tokens wanted) {
    const std::size_t begin = handles_.size();
    const std::size_t end = begin + static_cast<std::size_t>(wanted);
    const TokenQueue& token_queue = token_queues_[effect.token_queue];
    if (effect.claims != TokenQueue::everyone && clock != none) {
        for (const Claim& claim : banks_[info.bank][clock].claims) {
            if (claim.effect == effect.index && handles_.size() < end) handles_.push_back(claim.handle);
        }
        top_up(token_queue, effect.claims, handles_.size(), end);
    } else if (effect.joins && info.join != nullptr && std::ranges::count(info.join->from, effect.index) > 0) {
        customer_tracker_.append_handles(customer_tracker_.match(info), effect.place, wanted, handles_);
    }
    top_up(token_queue, TokenQueue::everyone, begin, end);
}

/// Appends the next of a list until there are `end` slots, but none of those from `begin` on a second time.
void GeneralRules::top_up(const TokenQueue& token_queue, std::uint32_t list, std::size_t begin, std::size_t end) {
    if (handles_.size() >= end) return;
    const bool may_repeat = handles_.size() > begin;
    if (may_repeat) sort_chosen(begin);
    for (TokenHandle handle = token_queue.first(list); handle != none; handle = token_queue.next(list, handle)) {
        if (!may_repeat || !std::ranges::binary_search(chosen_, handle)) handles_.push_back(handle);
        if (handles_.size() == end) return;
    }
}

void GeneralRules::sort_chosen(std::size_t begin) {
    chosen_.assign(handles_.begin() + static_cast<std::ptrdiff_t>(begin), handles_.end());
    std::ranges::sort(chosen_);
}

/// Fills in what each link takes and wipes.
void GeneralRules::choose_tokens(Run& run, const TransitionInfo& info, ClockId clock) {
    handles_.clear();
    Transfer* transfer = transfers_.data();
    for (const EffectInfo& effect : info.effects) {
        transfer->pre = count(effect.effect->pre, {run});
        transfer->gone = effect.effect->reset ? run.places[effect.place].tokens : transfer->pre;
        transfer->first_handle = handles_.size();
        if (effect.token_queue != none && transfer->gone > 0) {
            choose(info, effect, clock, transfer->pre);
            top_up(token_queues_[effect.token_queue], TokenQueue::everyone, transfer->first_handle,
                   transfer->first_handle + static_cast<std::size_t>(transfer->gone));
        }
        ++transfer;
    }
}

/// Among the chosen tokens of a later part of a hold.
Token& GeneralRules::carrier_of_saved_values(Run& run, const TransitionInfo& info) {
    const EffectInfo& lane = *std::ranges::find(info.effects, info.transition->saved_from, &EffectInfo::place);
    return chosen(run, lane, transfers_[lane.index], 0);
}

/// For a part of a hold that saves values, once its new tokens are made. The last part lets the values go.
void GeneralRules::hand_on_saved_values(Run& run, const TransitionInfo& info, const Traits& traits) {
    const net::Transition& part = *info.transition;
    const std::uint32_t values =
        part.saved_from == none ? save_values(part, {run, traits}) : carrier_of_saved_values(run, info).tag;
    if (part.saved_to == none) return saved_values_.give_back(values);
    const EffectInfo& lane = *std::ranges::find(info.effects, part.saved_to, &EffectInfo::place);
    fresh(transfers_[lane.index], 0).tag = values;
}

GeneralRules::Traits GeneralRules::traits_of_chosen(Run& run, const TransitionInfo& info) {
    const EngineTables& tables = *run.tables;
    double born = run.stamp;
    std::size_t singles = 0;
    batch_.clear();
    for (std::uint32_t i = 0; i < info.effects.size(); ++i) {
        const EffectInfo& effect = info.effects[i];
        if (effect.storage == Storage::count) continue;
        double since = run.stamp;
        for (Tokens n = 0; n < transfers_[i].pre; ++n) {
            const Token& token = chosen(run, effect, transfers_[i], n);
            since = std::min(since, token.since);
            if (effect.flow == none) continue;
            born = std::min(born, token.born);
            if (tables.batches[effect.flow]) {
                customer_tracker_.append_batch(token, batch_);
            } else {
                ++singles;
            }
        }
        waited_[effect.place] = (run.stamp - since) / tables.timebase.per_unit();
    }
    if (batch_.size() > 1) customer_tracker_.put_in_order(batch_);
    const bool has_saved = info.transition->saved_from != none;
    return {.waited = waited_.data(),
            .age = (run.stamp - born) / tables.timebase.per_unit(),
            .size = static_cast<double>(singles + batch_.size()),
            .saved = has_saved ? saved_values_[carrier_of_saved_values(run, info).tag].data() : nullptr};
}

GeneralRules::Traits GeneralRules::traits(Run& run, const TransitionInfo& info, ClockId clock) {
    choose_tokens(run, info, clock);
    return traits_of_chosen(run, info);
}

}  // namespace pnsim::simulation
