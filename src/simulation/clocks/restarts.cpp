// The part of GeneralRules that restarts a clock although its transition stays enabled. There are two reasons: the
// delay was infinite and its formula has changed, or the transition has clock=intermediate and a firing took its tokens
// away for a moment.
#include <algorithm>

#include "net/semantics/intermediate_marking.hpp"
#include "simulation/engine/general_rules.hpp"

namespace pnsim::simulation {
namespace {

/// Lists the values of the delay's arguments. An argument that reads tokens differs from clock to clock, so it is
/// represented by the places and schedules that it reads.
void list_arguments(const SimulationState& run_state, const net::Delay& delay, std::vector<double>& values) {
    const auto variable = [&](net::Op op, std::uint32_t index) { return run_state.variable(op, index); };
    const auto add = [&](const net::Formula& formula) {
        if (!formula.inspects_tokens()) return values.push_back(formula.evaluate(variable));
        for (const net::Instruction& step : formula.code()) {
            if (step.op == net::Op::tokens || step.op == net::Op::schedule || step.op == net::Op::number)
                values.push_back(variable(step.op, step.index));
        }
    };
    values.clear();
    std::ranges::for_each(delay.values, add);
    std::ranges::for_each(delay.weights, add);
}

}  // namespace

void GeneralRules::remember_arguments(const Run& run, TransitionSlot slot) {
    list_arguments(run, run.tables->transition_info[slot].transition->delay, infinite_delay_arguments_[slot]);
}

bool GeneralRules::forget_changed_arguments(const Run& run, TransitionSlot slot) {
    list_arguments(run, run.tables->transition_info[slot].transition->delay, arguments_);
    if (arguments_ == infinite_delay_arguments_[slot]) return false;
    infinite_delay_arguments_[slot].clear();
    return true;
}

/// The clocks keep their claims, and count as the newest. Those that are no longer wanted are stopped first.
void GeneralRules::redraw_infinite_delays(Run& run, TransitionSlot slot, Tokens wanted, Ticks virtual_now) {
    ClockBank& bank = bank_of(run, slot);
    set_running(run, slot, std::min(wanted, bank.running()), virtual_now);
    ClockId next = bank.oldest_running();
    for (Tokens left = bank.running(); left > 0; --left) {
        const ClockId id = std::exchange(next, bank[next].next);
        if (bank[id].delay < forever) continue;
        bank[id].delay = draw(run, slot, id);
        bank.restart(id, virtual_now + bank[id].delay);
    }
}

void GeneralRules::find_interruptible(const EngineTables& tables) {
    for (TransitionSlot slot = tables.first_timed; slot < tables.transitions; ++slot) {
        const net::Transition& transition = *tables.transition_info[slot].transition;
        if (transition.clock != ClockRule::intermediate || tables.hot_data[slot].timing != Timing::general) continue;
        interruptible_.resize(tables.source);
        for (const PlaceId place : transition.needed_places()) interruptible_[place].push_back(slot);
    }
}

/// Applies clock=intermediate after a firing. Only the places that the firing refilled need a look: in any other, the
/// intermediate marking has as many tokens as the marking before or the marking after.
void GeneralRules::restart_interrupted(Run& run, TransitionSlot fired) {
    intermediate_.clear();
    std::vector<TransitionSlot> concerned;
    for (const EffectInfo& effect : run.tables->transition_info[fired].effects) {
        const Transfer& transfer = transfers_[effect.index];
        if (transfer.removed == 0 || transfer.delivered == 0) continue;
        intermediate_.emplace_back(effect.place, run.places[effect.place].tokens - transfer.delivered);
        concerned.insert(concerned.end(), interruptible_[effect.place].begin(), interruptible_[effect.place].end());
    }
    std::ranges::sort(concerned);
    concerned.erase(std::unique(concerned.begin(), concerned.end()), concerned.end());
    run.forget_shared_terms();
    for (const TransitionSlot slot : concerned) {
        ClockBank& bank = bank_of(run, slot);
        if (bank.running() == 0) continue;
        const Tokens wanted = demand(run, slot).clocks;
        if (wanted == 0) continue;  // It is disabled, which stops its clocks anyway.
        const Tokens surviving = degree_in_intermediate_marking(run, *run.tables->transition_info[slot].transition);
        if (surviving >= bank.running()) continue;
        set_running(run, slot, std::min(wanted, surviving), bank.virtual_time(run.origin + run.now));
        refresh(run, slot, true);  // As after a firing, the event list must be updated even if as many clocks run.
    }
}

Tokens GeneralRules::degree_in_intermediate_marking(const Run& run, const net::Transition& transition) const {
    return net::degree_in_intermediate_marking(
        transition, intermediate_, [&](const net::Count& weight) { return count(weight, {run}); },
        [&](const net::Formula& threshold) { return threshold.evaluate(Variables{run}); });
}

}  // namespace pnsim::simulation
