// The part of GeneralRules that chooses the tokens which a transition takes, moves tokens into and out of token queues,
// and works out what formulas may ask about them.
#include <algorithm>

#include "simulation/engine/general_rules.hpp"

namespace pnsim::simulation {

void GeneralRules::prepare_inputs(Run& run, TransitionSlot slot) {
    const TransitionInfo& info = run.tables->transition_info[slot];
    const ClockId clock = end_fired_clock(run, slot);
    for (const EffectInfo& effect : info.inputs_to_prepare) {
        FifoBuffer& fifo = run.places[effect.place].fifo;
        if (effect.token_queue != none) {
            handles_.clear();
            choose(info, effect, clock, -effect.change);
            for (const TokenHandle handle : handles_) {
                const Token& token = fifo.push() = token_queues_[effect.token_queue][handle];
                if (effect.feeds_join) customer_tracker_.unregister_at_joins(token, effect.place, handle);
                remove(run, slot, effect, handle, clock);
            }
        }
        for (std::uint32_t n = 0; effect.crosses && n < -effect.change; ++n) {
            customer_tracker_.leave(run, fifo[n], effect.flow, info, CustomerTracker::Fate::served);
        }
    }
    if (clock != none) discard(info, clock);
}

void GeneralRules::finish_outputs(Run& run, TransitionSlot slot) {
    const TransitionInfo& info = run.tables->transition_info[slot];
    for (const EffectInfo& effect : info.outputs_to_finish) {
        FifoBuffer& fifo = run.places[effect.place].fifo;
        for (Tokens n = effect.change; effect.crosses && n > 0; --n) {
            fifo[fifo.size() - static_cast<std::uint32_t>(n)] = customer_tracker_.arrive(run, effect.flow, &info);
        }
        while (effect.token_queue != none && fifo.size() > 0) admit(run, effect.place, fifo.pop());
    }
}

void GeneralRules::create_tokens(Run& run, PlaceId place, Tokens count) {
    if (run.tables->places[place].storage == Storage::count) return;
    const FlowId flow = run.tables->followed_flow(place);
    if (customers_ != nullptr && flow != none) {
        create_customers(run, place, count, false);
        return finish_carrying(run);
    }
    for (Tokens n = 0; n < count; ++n) {
        admit(run, place, flow == none ? Token{run.stamp, run.stamp} : customer_tracker_.arrive(run, flow, nullptr));
    }
}

/// Stores a token in its place, and tells the joins that take from there.
void GeneralRules::admit(Run& run, PlaceId place, const Token& token) {
    const PlaceInfo& info = run.tables->places[place];
    if (info.token_queue == none) {
        run.places[place].fifo.push() = token;
        return;
    }
    const TokenHandle handle = token_queues_[info.token_queue].add(token);
    if (!info.joins.empty()) customer_tracker_.register_at_joins(*run.tables, token, place, handle);
}

/// Removes a token from its queue. Every clock but the firing one loses its claim on it.
void GeneralRules::remove(Run& run, TransitionSlot slot, const EffectInfo& effect, TokenHandle handle, ClockId clock) {
    if (customers_ != nullptr && effect.flow != none) return remove_customer(run, slot, effect, handle, clock);
    token_queues_[effect.token_queue].remove(handle, [&](std::uint32_t list, ClockId claimant) {
        end_claim(run, {slot, clock}, effect.place, list, claimant, handle);
    });
}

void GeneralRules::remove_customer(Run& run, TransitionSlot slot, const EffectInfo& effect, TokenHandle handle,
                                   ClockId clock) {
    TokenQueue& token_queue = token_queues_[effect.token_queue];
    token_queue.remove(handle, selections_[effect.place][token_queue.selection(handle)].lists,
                       [&](std::uint32_t list, ClockId claimant) {
                           end_claim(run, {slot, clock}, effect.place, list, claimant, handle);
                       });
}

void GeneralRules::end_claim(Run& run, std::pair<TransitionSlot, ClockId> firing, PlaceId place, std::uint32_t list,
                             ClockId claimant, TokenHandle handle) {
    const TransitionSlot owner = run.tables->places[place].claimants[list - 1];
    if (std::pair(owner, claimant) != firing)
        lose_claim(run, run.tables->transition_info[owner], claimant, place, handle);
}

/// Ends the clock that has run out. Returns it if it was in a bank, and otherwise `none`.
ClockId GeneralRules::end_fired_clock(Run& run, TransitionSlot slot) {
    const TransitionInfo& info = run.tables->transition_info[slot];
    if (info.picks_token) run.pick_token(slot);
    if (!info.has_bank) return none;
    ClockBank& bank = banks_[info.bank];
    const ClockId clock =
        info.picks_as_without_log ? pick_from_line(run, slot) : bank.next_to_fire(run.streams[slot].clock);
    // Anchoring virtual time here keeps rounding from separating the clocks that run out together.
    const bool is_due = run.events.leaf(slot) <= run.events.last_key(run.now);  // It is not if it is fired by hand.
    if (bank.speed() != 1 && run.tables->step == 0 && is_due)
        bank.anchor(run.origin + run.now, bank[clock].due, bank.speed());
    if (info.clocks_hold_tokens) run.places[info.fifo].fifo.push_front(bank[clock].token);
    bank.detach(clock);
    if (info.subject != none) uncount_clock(run, info, bank[clock]);
    return clock;
}

ClockId GeneralRules::pick_from_line(Run& run, TransitionSlot slot) {
    std::deque<ClockId>& line = lines_[run.tables->transition_info[slot].bank];
    const ClockId picked = std::exchange(line[run.streams[slot].clock.below(line.size())], line.front());
    line.pop_front();
    return picked;
}

/// Appends to `handles_` the tokens that one effect takes from its queue: those of the matched customer, those that the
/// clock has claimed, or else the next in order.
void GeneralRules::choose(const TransitionInfo& info, const EffectInfo& effect, ClockId clock, Tokens wanted) {
    const std::size_t begin = handles_.size();
    const std::size_t end = begin + static_cast<std::size_t>(wanted);
    const TokenQueue& token_queue = token_queues_[effect.token_queue];
    if (effect.claims != TokenQueue::all_tokens && clock != none) {
        for (const Claim& claim : banks_[info.bank][clock].claims) {
            if (claim.effect == effect.index && handles_.size() < end) handles_.push_back(claim.handle);
        }
        fill_from_list(token_queue, effect.claims, handles_.size(), end);
    } else if (effect.feeds_join && info.join != nullptr && std::ranges::count(info.join->from, effect.index) > 0) {
        customer_tracker_.append_handles(customer_tracker_.match(info), effect.place, wanted, handles_);
    }
    fill_from_list(token_queue, effect.visible, begin, end);
}

/// Appends the next tokens of a list until `handles_` has `end` of them. It repeats none of those from `begin` on.
void GeneralRules::fill_from_list(const TokenQueue& token_queue, std::uint32_t list, std::size_t begin,
                                  std::size_t end) {
    if (handles_.size() >= end) return;
    const bool may_repeat = handles_.size() > begin;
    if (token_queue.has_keys()) return fill_by_keys(token_queue, list, begin, end);
    if (may_repeat) sort_chosen(begin);
    for (TokenHandle handle = token_queue.first(list); handle != none; handle = token_queue.next(list, handle)) {
        if (!may_repeat || !std::ranges::binary_search(chosen_, handle)) handles_.push_back(handle);
        if (handles_.size() == end) return;
    }
}

void GeneralRules::fill_by_keys(const TokenQueue& token_queue, std::uint32_t list, std::size_t begin, std::size_t end) {
    if (end == begin + 1 && token_queue.first(list) != none) return handles_.push_back(token_queue.first(list));
    sort_chosen(begin);
    token_queue.list_first(list, end - begin, in_order_);
    for (const TokenHandle handle : in_order_) {
        if (handles_.size() < end && !std::ranges::binary_search(chosen_, handle)) handles_.push_back(handle);
    }
}

void GeneralRules::sort_chosen(std::size_t begin) {
    chosen_.assign(handles_.begin() + static_cast<std::ptrdiff_t>(begin), handles_.end());
    std::ranges::sort(chosen_);
}

/// Fills in, for each Transfer, the tokens that are taken or reset.
void GeneralRules::choose_tokens(Run& run, const TransitionInfo& info, ClockId clock) {
    handles_.clear();
    Transfer* transfer = transfers_.data();
    for (const EffectInfo& effect : info.effects) {
        transfer->pre = count(effect.effect->pre, {run});
        transfer->removed = effect.effect->reset ? run.places[effect.place].tokens : transfer->pre;
        transfer->first_handle = handles_.size();
        if (effect.token_queue != none && transfer->removed > 0) {
            choose(info, effect, clock, transfer->pre);
            fill_from_list(token_queues_[effect.token_queue], TokenQueue::all_tokens, transfer->first_handle,
                           transfer->first_handle + static_cast<std::size_t>(transfer->removed));
        }
        ++transfer;
    }
}

/// Returns the chosen token whose tag names the saved values, for a later part of a hold.
Token& GeneralRules::carrier_of_saved_values(Run& run, const TransitionInfo& info) {
    const EffectInfo& effect = *std::ranges::find(info.effects, info.transition->saved_from, &EffectInfo::place);
    return chosen(run, effect, transfers_[effect.index], 0);
}

/// Hands the saved values of a hold on to the token that this part puts. The last part frees them.
void GeneralRules::pass_on_saved_values(Run& run, const TransitionInfo& info, const TokenAttributes& attributes) {
    const net::Transition& part = *info.transition;
    const std::uint32_t values =
        part.saved_from == none ? save_values(part, {run, attributes}) : carrier_of_saved_values(run, info).tag;
    if (part.saved_to == none) return saved_values_.give_back(values);
    const EffectInfo& effect = *std::ranges::find(info.effects, part.saved_to, &EffectInfo::place);
    new_token(transfers_[effect.index], 0).tag = values;
}

GeneralRules::TokenAttributes GeneralRules::attributes_of_chosen(Run& run, const TransitionInfo& info) {
    const EngineTables& tables = *run.tables;
    const double* values = nullptr;
    if (info.subject != none) {
        // An arc whose weight varies may take nobody, and then the attributes have their initial values.
        const Transfer& from = transfers_[info.subject];
        values = from.pre > 0 ? records_.values(chosen(run, info.effects[info.subject], from, 0).record)
                              : records_.initial_values();
    }
    if (!info.asks_about_stay) return {.values = values};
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
    if (batch_.size() > 1) customer_tracker_.sort_unique(batch_);
    const bool has_saved = info.transition->saved_from != none;
    return {.waited = waited_.data(),
            .age = (run.stamp - born) / tables.timebase.per_unit(),
            .size = static_cast<double>(singles + batch_.size()),
            .saved = has_saved ? saved_values_[carrier_of_saved_values(run, info).tag].data() : nullptr,
            .values = values};
}

GeneralRules::TokenAttributes GeneralRules::attributes_of_clock(Run& run, const TransitionInfo& info, ClockId clock) {
    if (!info.asks_about_stay && info.subject != none && clock != none && info.transition->has_constant_arcs()) {
        const TokenHandle handle = subject_of(info, banks_[info.bank][clock]);
        if (handle != none)
            return {.values = records_.values(token_queues_[info.effects[info.subject].token_queue][handle].record)};
    }
    choose_tokens(run, info, clock);
    return attributes_of_chosen(run, info);
}

}  // namespace pnsim::simulation
