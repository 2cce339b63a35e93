// The part of GeneralRules that starts, stops and suspends clocks, and manages their claims on tokens.
#include <algorithm>
#include <utility>

#include "simulation/engine/general_rules.hpp"

namespace pnsim::simulation {
namespace {

/// Below this many ticks in a mean delay, rounding would begin to show in the figures.
constexpr double min_mean_in_ticks = 256;

}  // namespace

GeneralRules::GeneralRules(const EngineTables& tables)
    : total_rates_(tables.transitions),
      infinite_delay_arguments_(tables.transitions),
      customer_tracker_(tables),
      customers_(tables.customers.get()),
      records_(tables.net->attributes),
      waited_(tables.source + 1) {
    for (PlaceId p = 0; p < tables.source; ++p) {
        if (tables.places[p].storage != Storage::token_queue) continue;
        const bool has_records = customers_ != nullptr && tables.net->flow_of(p) != none;
        token_queues_.emplace_back(tables.net->places[p], has_records ? customers_->places[p].list_count
                                                                      : tables.places[p].claimants.size() + 1);
    }
    if (customers_ != nullptr) {
        selections_.resize(tables.source);
        known_samplers_.resize(tables.transitions);
        pending_changes_.resize(tables.places.size());
    }
    for (TransitionSlot slot = 0; slot < tables.transitions; ++slot) {
        const TransitionInfo& info = tables.transition_info[slot];
        if (info.has_bank) banks_.emplace_back(tables.hot_data[slot].timing == Timing::aggregated);
        transfers_.resize(std::max(transfers_.size(), info.effects.size()));
    }
    find_interruptible(tables);
}

void GeneralRules::reset(Run& run, RunSeed seed) {
    const EngineTables& tables = *run.tables;
    for (ClockBank& bank : banks_) bank.reset();
    std::ranges::fill(total_rates_, 0);
    for (std::vector<double>& arguments : infinite_delay_arguments_) arguments.clear();
    saved_values_.clear();
    customer_tracker_.reset();
    records_.reset();
    lines_.clear();
    released_.clear();
    changed_counters_.clear();
    std::ranges::fill(pending_changes_, 0);
    std::ranges::fill(record_of_, none);
    assignment_streams_.clear();
    for (std::size_t i = 0; customers_ != nullptr && i < customers_->streams.size(); ++i)
        assignment_streams_.emplace_back(seed, customers_->streams[i], Purpose::assignment);
    schedule_cursors_.reset(tables, run.schedule_values);
    breakpoint_ = breakpoint_applied_at_ = -1;
    for (PlaceId p = 0; p < tables.source; ++p) {
        const net::Place& place = tables.net->places[p];
        if (const std::uint32_t token_queue = tables.places[p].token_queue; token_queue != none) {
            token_queues_[token_queue].reset(Random(seed, stream_name(place.name, 0), Purpose::order));
        }
        if (customers_ != nullptr && tables.net->flow_of(p) != none) {
            create_customers(run, p, place.initial, true);
        } else {
            create_tokens(run, p, place.initial);
        }
    }
    if (customers_ != nullptr) finish_carrying(run);
    run.dirty_count = 0;  // Every transition is refreshed next.
}

void GeneralRules::rebase(double stamp) {
    for (TokenQueue& token_queue : token_queues_) token_queue.rebase(stamp);
    for (ClockBank& bank : banks_) bank.rebase(stamp);
    customer_tracker_.rebase(stamp);
    records_.rebase(stamp);
}

void GeneralRules::refresh(Run& run, TransitionSlot slot, bool just_fired) {
    const TransitionInfo& info = run.tables->transition_info[slot];
    const Timing timing = run.transitions[slot].hot.timing;
    const Demand wanted = demand(run, slot);
    run.blocked[slot].change(wanted.lacks_room ? 1 : 0, run.stamp);
    if (timing == Timing::immediate) return run.ready.set(slot, wanted.clocks > 0);
    if (timing == Timing::single) return refresh_single(run, slot, wanted.clocks, just_fired);
    if (timing == Timing::general) return refresh_general(run, slot, wanted.clocks, just_fired);
    if (info.claims) set_running(run, slot, wanted.clocks, 0);
    if (info.varying_rate) return refresh_aggregated(run, slot, wanted.clocks, just_fired);
    run.set_clocks(slot, wanted.clocks, just_fired);
}

void GeneralRules::refresh_single(Run& run, TransitionSlot slot, Tokens wanted, bool just_fired) {
    if (!just_fired && wanted == run.transitions[slot].clocks) {
        const bool is_infinite = wanted > 0 && run.events.leaf(slot) == Run::Events::never;
        if (!is_infinite || !infinite_delay_has_changed(run, slot)) return;
    }
    Run::count_clocks(run.transitions[slot], wanted, run.stamp);
    run.events.set(slot, wanted > 0 ? run.key_after(draw(run, slot, none), slot) : Run::Events::never);
}

void GeneralRules::refresh_aggregated(Run& run, TransitionSlot slot, Tokens wanted, bool just_fired) {
    const TransitionInfo& info = run.tables->transition_info[slot];
    const auto clocks = static_cast<double>(wanted);
    const double current_speed = wanted > 0 ? speed(run, info) : 0;
    const double total = current_speed > 0 ? clocks * current_speed * rate(run, info) : 0;
    Run::count_clocks(run.transitions[slot], wanted, run.stamp);
    run.frozen[slot].change(current_speed > 0 ? 0 : clocks, run.stamp);
    const double before = std::exchange(total_rates_[slot], total);
    if (before == total && !just_fired) return;
    if (run.controls.is_on() && !just_fired) run.take_back_rest_of_draw(slot, before / run.tables->timebase.per_unit());
    if (total == 0) return run.events.set(slot, Run::Events::never);
    const double mean = run.tables->timebase.per_unit() / total;
    if (mean < min_mean_in_ticks && mean > 0) run.throw_rate_too_high(*info.transition);
    const double drawn = unit_exponential(run.streams[slot].delay);
    if (run.controls.is_on()) run.controls.note_delay_by_call(slot, drawn, 1);
    run.events.set(slot, run.key_after(rounded<Ticks>(mean * drawn), slot));
}

void GeneralRules::refresh_general(Run& run, TransitionSlot slot, Tokens wanted, bool just_fired) {
    const TransitionInfo& info = run.tables->transition_info[slot];
    ClockBank& bank = bank_of(run, slot);
    const bool same_clocks =
        wanted == bank.running() && wanted == run.transitions[slot].clocks && bank.claim_lost.empty();
    const bool redraws = !info.constant_delay && wanted > 0 && infinite_delay_has_changed(run, slot);
    if (same_clocks && !just_fired && !info.has_speed && !redraws && !info.preempts && !info.paces_change) return;
    const Ticks now = run.origin + run.now;
    if (info.scheduled && now == breakpoint_applied_at_ && wanted < bank.running()) {
        wanted = std::max(wanted, clocks_spared_at_breakpoint(run, slot));
    }
    const Ticks virtual_now = bank.virtual_time(now);
    if (redraws) redraw_infinite_delays(run, slot, wanted, virtual_now);
    set_running(run, slot, wanted, virtual_now);
    Run::count_clocks(run.transitions[slot], wanted, run.stamp);
    if (info.has_speed) {
        double current_speed = wanted > 0 ? speed(run, info) : 0;
        run.frozen[slot].change(current_speed > 0 ? 0 : static_cast<double>(wanted), run.stamp);
        // These clocks were drawn with the finest scale as their mean, so their rate acts as a speed.
        if (info.varying_rate && current_speed > 0)
            current_speed *= rate(run, info) * run.tables->timebase.finest_scale();
        if (current_speed != bank.speed()) bank.anchor(now, virtual_now, current_speed);
    }
    if (info.has_paces) set_paces(run, slot, virtual_now);
    Ticks due = bank.real_due() - run.origin;
    if (run.tables->step == 0) due = std::max(due, run.now);
    const Ticks key = due >= forever ? Run::Events::never : run.events.key(due, slot);
    if (key != run.events.leaf(slot)) run.events.set(slot, key);
}

/// Returns how many clocks run out at the breakpoint itself and were enabled before it. It must not stop those,
/// unless the new weights of their arcs ask for tokens or room that are not there.
Tokens GeneralRules::clocks_spared_at_breakpoint(Run& run, TransitionSlot slot) {
    ClockBank& bank = bank_of(run, slot);
    const Tokens due =
        bank.protect_due(bank.virtual_time(breakpoint_applied_at_) - (breakpoint_applied_at_ - breakpoint_));
    if (due == 0) return 0;
    std::swap(run.schedule_values, earlier_values_);
    const Tokens wanted_before = demand(run, slot).clocks;
    std::swap(run.schedule_values, earlier_values_);
    const TransitionInfo& info = run.tables->transition_info[slot];
    Tokens spared = std::min(due, wanted_before);
    for (const EffectInfo& effect : info.effects) {
        const Tokens weight = count(effect.effect->pre, {run});
        if (weight > 0) spared = std::min(spared, run.places[effect.counted_in].tokens / weight);
    }
    return spared > 0 && info.has_room_formulas && !has_room(run, info) ? 0 : spared;
}

/// Stops or starts clocks until `wanted` are running.
void GeneralRules::set_running(Run& run, TransitionSlot slot, Tokens wanted, Ticks virtual_now) {
    const TransitionInfo& info = run.tables->transition_info[slot];
    ClockBank& bank = banks_[info.bank];
    if (info.preempts) return preempt(run, slot, wanted, virtual_now);
    if (!bank.claim_lost.empty()) settle_lost_claims(run, info, wanted, virtual_now);
    while (bank.running() > wanted) stop(run, info, bank.newest_running(), virtual_now);
    if (wanted > EngineTables::max_tracked) run.check_tracked(info.effects.front().place, wanted);
    while (bank.running() < wanted) start(run, slot, virtual_now);
}

/// Clocks that have lost a claim are the first to stop. If one of them runs on, then no other clock has to stop, so it
/// can claim again at once.
void GeneralRules::settle_lost_claims(Run& run, const TransitionInfo& info, Tokens wanted, Ticks virtual_now) {
    ClockBank& bank = banks_[info.bank];
    std::ranges::sort(bank.claim_lost, {}, [&](ClockId id) { return bank[id].serial; });
    for (std::size_t i = bank.claim_lost.size(); i-- > 0 && bank.running() > wanted;) {
        const ClockId id = bank.claim_lost[i];
        if (bank[id].claim_lost && bank[id].running) stop(run, info, id, virtual_now);
    }
    for (const ClockId id : bank.claim_lost) {
        if (!bank[id].claim_lost || !bank[id].running) continue;
        claim(run, info, id);
        if (info.subject == none) continue;
        uncount_clock(run, info, bank[id]);
        count_clock(run, info, id, false);
    }
    bank.claim_lost.clear();
}

void GeneralRules::stop(Run& run, const TransitionInfo& info, ClockId id, Ticks virtual_now) {
    ClockBank& bank = banks_[info.bank];
    const Memory memory = info.transition->memory;
    bank.detach(id);
    if (info.subject != none) uncount_clock(run, info, bank[id]);
    // An infinite delay has no progress to keep, and its formula may have changed when it starts again.
    const bool is_provisional = !info.constant_delay && bank[id].delay >= forever;
    if (memory == Memory::resample || is_provisional) return discard(info, id);
    bank[id].due = memory == Memory::repeat ? bank[id].delay : bank[id].left_at(virtual_now);
    bank.suspend(id);
}

void GeneralRules::start(Run& run, TransitionSlot slot, Ticks virtual_now) {
    const TransitionInfo& info = run.tables->transition_info[slot];
    ClockBank& bank = banks_[info.bank];
    ClockId id = bank.oldest_suspended();
    const bool is_new = id == none;
    if (is_new) {
        id = bank.create();
    } else {
        bank.detach(id);
    }
    if (info.claims && (is_new || bank[id].claim_lost)) claim(run, info, id);
    Clock& clock = bank[id];
    if (info.clocks_hold_tokens) clock.token = run.places[info.fifo].fifo.pop();
    if (is_new) clock.due = clock.delay = bank.is_aggregated() ? 0 : draw(run, slot, id);
    bank.run(id, virtual_now + clock.due);
    if (info.subject != none) count_clock(run, info, id, is_new);
}

Ticks GeneralRules::draw(Run& run, TransitionSlot slot, ClockId id) {
    const TransitionInfo& info = run.tables->transition_info[slot];
    const Timebase& timebase = run.tables->timebase;
    if (info.constant_delay) return run.draw(slot);
    if (info.varying_rate)
        return rounded<Ticks>(unit_exponential(run.streams[slot].delay) * timebase.finest_scale() *
                              timebase.per_unit());
    const Ticks delay = draw_varying(run, slot, id);
    if (delay >= forever) [[unlikely]]
        remember_arguments(run, slot);
    return delay;
}

Ticks GeneralRules::draw_varying(Run& run, TransitionSlot slot, ClockId id) {
    const TransitionInfo& info = run.tables->transition_info[slot];
    const Timebase& timebase = run.tables->timebase;
    const net::Delay& delay = info.transition->delay;
    const Variables variables{run, info.inspects_tokens ? attributes_of_clock(run, info, id) : TokenAttributes{}};
    if (delay.law == Distribution::fixed) return timebase.ticks(only_argument(info, variables));
    const auto draw_from = [&](const Sampler& sampler) {
        const double length = sampler.draw(run.streams[slot].delay);
        if (run.controls.is_on()) run.controls.note_varying_delay(slot, length, sampler.delay());
        return rounded<Ticks>(length * timebase.per_unit());
    };
    if (const Sampler* known = info.subject != none ? known_sampler(run, slot, variables) : nullptr)
        return draw_from(*known);
    evaluate_delay(delay, variables);
    if (delay_.is_never()) return timebase.ticks(net::infinity);
    if (delay.composition) {
        const double length = info.sampler.composed().draw_given(delay_.values, run.streams[slot].delay);
        if (std::isnan(length)) delay.composition->value.throw_not_a_number(run.circumstances());
        if (length < 0) run.fail(delay.composition->value, "the delay is negative", negative_delay_hint);
        return rounded<Ticks>(length * timebase.per_unit());
    }
    sampler_.assign(delay_);
    return draw_from(sampler_);
}

/// Claims the tokens that the clock still lacks, as far as the transition's other clocks have left any.
void GeneralRules::claim(Run& run, const TransitionInfo& info, ClockId id) {
    Clock& clock = banks_[info.bank][id];
    for (std::uint32_t i = 0; i < info.effects.size(); ++i) {
        const EffectInfo& effect = info.effects[i];
        if (effect.claims == TokenQueue::all_tokens) continue;
        TokenQueue& token_queue = token_queues_[effect.token_queue];
        Tokens lacking = count(effect.effect->pre, {run});
        if (clock.claim_lost) lacking -= std::ranges::count(clock.claims, i, &Claim::effect);
        for (; lacking > 0; --lacking) {
            const TokenHandle handle = token_queue.first(effect.claims);
            if (handle == none) break;
            clock.claims.push_back({i, handle});
            token_queue.claim(effect.claims, handle, id);
        }
    }
    clock.claim_lost = false;
}

/// Releases the claims of a detached clock, and destroys it.
void GeneralRules::discard(const TransitionInfo& info, ClockId id) {
    ClockBank& bank = banks_[info.bank];
    const std::vector<Claim>& claims = bank[id].claims;
    for (std::size_t i = claims.size(); i-- > 0;) {
        const EffectInfo& effect = info.effects[claims[i].effect];
        TokenQueue& token_queue = token_queues_[effect.token_queue];
        if (token_queue.claimant(effect.claims, claims[i].handle) == id)
            token_queue.release(effect.claims, claims[i].handle);
    }
    bank.destroy(id);
}

/// Tells a clock that a token which it claimed has been taken. Under clock=token, that ends the clock.
void GeneralRules::lose_claim(Run& run, const TransitionInfo& owner, ClockId id, PlaceId place, TokenHandle handle) {
    ClockBank& bank = banks_[owner.bank];
    if (owner.transition->clock == ClockRule::token) {
        bank.detach(id);
        if (owner.subject != none) uncount_clock(run, owner, bank[id]);
        return discard(owner, id);
    }
    std::erase_if(bank[id].claims, [&](const Claim& claim) {
        return claim.handle == handle && owner.effects[claim.effect].place == place;
    });
    if (!std::exchange(bank[id].claim_lost, true)) bank.claim_lost.push_back(id);
}

}  // namespace pnsim::simulation
