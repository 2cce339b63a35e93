// The part of GeneralRules that makes a whole firing: it evaluates the arc weights, moves the tokens, and passes their
// customers on by the routes of the flows.
#include <algorithm>

#include "simulation/engine/general_rules.hpp"
#include "support/words.hpp"

namespace pnsim::simulation {
namespace {

using net::Route;

[[noreturn, gnu::cold, gnu::noinline]] void throw_over_capacity(const SimulationState& run_state,
                                                                const net::Transition& transition, PlaceId place) {
    run_state.fail(
        transition.position,
        quote(transition.name) + " puts more tokens than fit " + quote(run_state.tables->net->places[place].name),
        "The weight depends on which clock runs out; use firing=hold, or when_full=lose");
}

[[noreturn, gnu::cold, gnu::noinline]] void throw_unbalanced_move(const SimulationState& run_state,
                                                                  const net::Transition& transition) {
    run_state.fail(transition.position, quote(transition.name) + " puts more or fewer tokens than it takes",
                   "Say what becomes of the customers: set customers to merge, split or fork");
}

[[noreturn, gnu::cold, gnu::noinline]] void throw_unbalanced_split(const SimulationState& run_state,
                                                                   const net::Transition& transition,
                                                                   std::size_t customers, Tokens tokens) {
    run_state.fail(transition.position,
                   quote(transition.name) + " splits " + std::to_string(customers) + " customers into " +
                       std::to_string(tokens) + " tokens",
                   "Give its output arc the weight size");
}

}  // namespace

void GeneralRules::fire_in_full(Run& run, TransitionSlot slot) {
    const TransitionInfo& info = run.tables->transition_info[slot];
    const ClockId clock = end_fired_clock(run, slot);
    choose_tokens(run, info, clock);
    TokenAttributes taken = info.inspects_tokens ? attributes_of_chosen(run, info) : TokenAttributes{};
    if (!info.weight_samplers.empty()) taken.drawn = draw_weights(run, slot, taken);
    const bool loses_customers = count_outputs(run, info, taken);
    if (info.inspects_tokens && info.transition->has_saved_values()) pass_on_saved_values(run, info, taken);
    if (info.carries_records) {
        taken_ = taken;
        firing_ = &info;
        firing_clock_ = clock;
        count_leaving(run, slot);
    }
    for (const Route& route : info.routes) {
        if (run.tables->followed[route.flow]) follow(run, info, route);
    }
    if (info.carries_records && !info.transition->assignments.empty()) assign_to_those_put_back(run, info);
    if (loses_customers) depart_reset_and_lost(run, info);
    for (std::uint32_t i = 0; i < info.effects.size(); ++i) take(run, slot, info.effects[i], transfers_[i], clock);
    if (clock != none) discard(info, clock);
    for (std::uint32_t i = 0; i < info.effects.size(); ++i) {
        const Transfer& transfer = transfers_[i];
        if (info.effects[i].storage == Storage::count) continue;
        const bool has_records = info.carries_records && info.effects[i].flow != none;
        for (Tokens n = transfer.removed; n < transfer.delivered; ++n) {
            has_records ? admit_customers(run, info.effects[i].place, new_token(transfer, n))
                        : admit(run, info.effects[i].place, new_token(transfer, n));
        }
    }
    if (info.carries_records) finish_carrying(run);
    if (!interruptible_.empty()) restart_interrupted(run, slot);
}

/// Works out how many tokens each place gets, and makes them. Returns whether any token is reset or lost.
bool GeneralRules::count_outputs(Run& run, const TransitionInfo& info, const TokenAttributes& attributes) {
    const net::Transition& transition = *info.transition;
    bool drops = false;
    new_tokens_.clear();
    Transfer* transfer = transfers_.data();
    for (const EffectInfo& effect : info.effects) {
        const Tokens put = transfer->post = transfer->delivered = count(effect.effect->post, {run, attributes});
        transfer->first_new_token = new_tokens_.size();
        transfer->routed = false;
        const Tokens capacity = effect.effect->capacity ? scheduled_capacity(run, *effect.effect) : effect.capacity;
        const Tokens room = capacity - (run.places[effect.place].tokens - transfer->removed);
        if (put > room && effect.capacity < net::unlimited) {
            if (transition.when_full == WhenFull::wait) throw_over_capacity(run, transition, effect.place);
            transfer->delivered = room;
            run.counted.transitions[static_cast<std::size_t>(&transition - run.tables->net->transitions.data())].lost +=
                static_cast<double>(put - room);
        }
        drops = drops || transfer->delivered < put || transfer->removed > transfer->pre;
        ++transfer;
        if (effect.storage == Storage::count) continue;
        if (put > EngineTables::max_tracked) run.check_tracked(effect.place, put);
        for (Tokens n = 0; n < put; ++n) new_tokens_.push_back({.since = run.stamp, .born = run.stamp});
    }
    return drops;
}

/// Passes customers from the chosen tokens to the new ones along a route, and counts them into and out of flows.
void GeneralRules::follow(Run& run, const TransitionInfo& info, const Route& route) {
    for (const std::uint32_t i : route.to) transfers_[i].routed = true;
    const bool moves = route.kind == Route::Kind::move;
    if (moves && transfers_[route.from[0]].pre != transfers_[route.to[0]].post)
        throw_unbalanced_move(run, *info.transition);
    if (route.kind == Route::Kind::enter) {
        for (const std::uint32_t i : route.to) {
            for (Tokens n = 0; n < transfers_[i].post; ++n) {
                new_token(transfers_[i], n).tag = customer_tracker_.arrive(run, info.effects[i].flow, &info).tag;
                if (info.carries_records) give_record(run, info, new_token(transfers_[i], n));
            }
        }
    } else if (moves && info.effects[route.from[0]].flow == info.effects[route.to[0]].flow) {
        const Transfer& from = transfers_[route.from[0]];
        for (Tokens n = 0; n < from.pre; ++n) {
            const EffectInfo& effect = info.effects[route.from[0]];
            new_token(transfers_[route.to[0]], n).take_customers_of(chosen(run, effect, from, n));
            if (!info.transition->assignments.empty()) {
                const RecordId first = new_token(transfers_[route.to[0]], n).record;
                assign(run, info, first);
                if (of_customers(run, info).assigns_class) count_change_of_class(run, first, effect.flow);
            }
            if (effect.feeds_join)
                customer_tracker_.unregister_at_joins(chosen(run, effect, from, n), effect.place,
                                                      handles_[from.first_handle + n]);
        }
        return;
    } else if (!route.to.empty()) {
        follow_batches(run, info, route);
        if (info.carries_records)
            route.keeps_tokens_apart() ? pass_records_apart(run, info, route) : regroup_records(run, info, route);
    }
    // A customer leaves with its last token, which must be that of the first input.
    for (std::size_t k = route.from.size(); info.carries_records && k-- > 0;)
        depart(run, info, route.from[k], 0, transfers_[route.from[k]].pre);
    if (info.carries_records) return;
    for (const std::uint32_t i : route.from) depart(run, info, i, 0, transfers_[i].pre);
}

/// The new tokens are counted in before the old ones leave, so a customer who stays in a flow never seems to depart.
void GeneralRules::follow_batches(Run& run, const TransitionInfo& info, const Route& route) {
    batch_.clear();
    batch_sizes_.clear();
    for (const std::uint32_t i : route.from) {
        for (Tokens n = 0; n < transfers_[i].pre; ++n) {
            const Token& token = chosen(run, info.effects[i], transfers_[i], n);
            customer_tracker_.append_batch(token, batch_);
            if (route.kind == Route::Kind::unpack) {
                std::ranges::copy(customer_tracker_.parts(token), std::back_inserter(batch_sizes_));
            } else if (route.keeps_tokens_apart()) {
                batch_sizes_.push_back(static_cast<std::uint32_t>(customer_tracker_.batch(token).size()));
            }
        }
    }
    if (!route.keeps_tokens_apart() && batch_.size() > 1) customer_tracker_.sort_unique(batch_);
    Tokens put = 0;
    for (const std::uint32_t i : route.to) put += transfers_[i].post;
    if (route.from.empty() && put > 0) batch_.push_back(customer_tracker_.create());
    if (route.kind == Route::Kind::split && put != std::ssize(batch_))
        throw_unbalanced_split(run, *info.transition, batch_.size(), put);
    if (route.kind == Route::Kind::unpack && put != std::ssize(batch_sizes_))
        throw_unbalanced_move(run, *info.transition);
    deal_batch(run, info, route);
}

/// Shares out the customers of `batch_` among the new tokens.
void GeneralRules::deal_batch(Run& run, const TransitionInfo& info, const Route& route) {
    std::span<const CustomerId> rest = batch_;
    for (const std::uint32_t i : route.to) {
        for (Tokens n = 0; n < transfers_[i].post; ++n) {
            std::size_t share = route.kind == Route::Kind::split ? 1 : rest.size();
            if (route.kind == Route::Kind::move || route.kind == Route::Kind::unpack) share = batch_sizes_[n];
            Token& token = new_token(transfers_[i], n);
            token.take_customers_of(customer_tracker_.make_token(run, rest.first(share), info.effects[i].flow, &info));
            if (route.kind == Route::Kind::pack) customer_tracker_.note_parts(token, batch_sizes_);
            if (route.kind != Route::Kind::fork) rest = rest.subspan(share);
        }
    }
}

/// Counts the chosen tokens `first` to `end` of one effect out of their flow.
void GeneralRules::depart(Run& run, const TransitionInfo& info, std::uint32_t index, Tokens first, Tokens end) {
    const EffectInfo& effect = info.effects[index];
    for (Tokens n = first; n < end; ++n) {
        const Token& token = chosen(run, effect, transfers_[index], n);
        if (effect.feeds_join)
            customer_tracker_.unregister_at_joins(token, effect.place, handles_[transfers_[index].first_handle + n]);
        customer_tracker_.leave(run, token, effect.flow, info, CustomerTracker::Fate::served);
        if (!info.carries_records) continue;
        count_passages(run, &info, token, effect.place);
        released_.push_back(token.record);
    }
}

void GeneralRules::depart_reset_and_lost(Run& run, const TransitionInfo& info) {
    for (std::uint32_t i = 0; i < info.effects.size(); ++i) {
        const Transfer& transfer = transfers_[i];
        if (info.effects[i].flow == none) continue;
        depart(run, info, i, transfer.pre, transfer.removed);
        for (Tokens n = transfer.delivered; n < transfer.post; ++n) {
            customer_tracker_.leave(run, new_token(transfer, n), info.effects[i].flow, info,
                                    CustomerTracker::Fate::lost);
            if (!info.carries_records) continue;
            count_passages(run, &info, new_token(transfer, n), info.effects[i].place);
            released_.push_back(new_token(transfer, n).record);
        }
    }
}

/// Changes the marking of one place, and removes the tokens that leave it. A token that is put straight back keeps its
/// position, its time and the claims on it.
void GeneralRules::take(Run& run, TransitionSlot slot, const EffectInfo& effect, const Transfer& transfer,
                        ClockId clock) {
    const Tokens delta = transfer.delivered - transfer.removed;
    const auto amount = static_cast<double>(delta);
    run.change<true>({&run.places[effect.place], delta, amount}, run.stamp);
    if (delta > 0) run.counted.places[effect.place].added += amount;
    if (delta < 0) run.counted.removed[effect.outlet] -= amount;
    if (effect.storage == Storage::count || transfer.removed == 0) return;
    const Tokens staying = std::min(transfer.delivered, transfer.removed);
    for (Tokens n = 0; n < staying && transfer.routed; ++n) {
        Token& token = chosen(run, effect, transfer, n);
        token.take_customers_of(new_token(transfer, n));
        if (effect.feeds_join)
            customer_tracker_.register_at_joins(*run.tables, token, effect.place, handles_[transfer.first_handle + n]);
    }
    for (Tokens n = 0; n < staying && customers_ != nullptr && effect.flow != none; ++n)
        readmit(run, effect, handles_[transfer.first_handle + n]);
    for (Tokens n = staying; n < transfer.removed; ++n) {
        const Token& token = chosen(run, effect, transfer, n);
        run.record(effect.wait, run.stamp - token.since, token.born);
        if (effect.token_queue != none) remove(run, slot, effect, handles_[transfer.first_handle + n], clock);
    }
    if (effect.token_queue != none) return;
    run.places[effect.place].fifo.erase(static_cast<std::uint32_t>(staying),
                                        static_cast<std::uint32_t>(transfer.removed - staying));
}

}  // namespace pnsim::simulation
