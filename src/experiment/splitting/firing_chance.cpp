// Reads rates and weights off the state of a run.
#include "experiment/splitting/firing_chance.hpp"

#include <cmath>

namespace pnsim::experiment::splitting {
namespace {

double present_value(const simulation::SimulationState& state, const net::Formula& formula) {
    return formula.evaluate([&](net::Op op, std::uint32_t index) { return state.variable(op, index); });
}

}  // namespace

bool has_known_chance(const simulation::EngineTables& tables, net::TransitionId id) {
    const simulation::TransitionSlot slot = tables.slots[id];
    const simulation::TransitionInfo& info = tables.transition_info[slot];
    const net::Transition& transition = *info.transition;
    if (transition.is_timed()) {
        const simulation::Timing timing = tables.hot_data[slot].timing;
        return timing == simulation::Timing::aggregated ||
               (timing == simulation::Timing::single && is_exponential(transition.delay.law) && info.constant_delay &&
                !info.has_atoms());
    }
    const simulation::PriorityLevel& level = tables.levels[info.level];
    if (level.varying_priority) return false;
    for (simulation::TransitionSlot rival = info.level == 0 ? 0 : tables.levels[info.level - 1].end; rival < level.end;
         ++rival) {
        if (tables.transition_info[rival].transition->weight.inspects_tokens()) return false;
    }
    return true;
}

double firing_rate(const simulation::Engine& run, net::TransitionId id) {
    const simulation::SimulationState& state = run.state();
    const Tokens clocks = state.transitions[state.tables->slots[id]].clocks;
    if (clocks == 0) return 0;
    const net::Transition& transition = state.tables->net->transitions[id];
    const double argument = present_value(state, transition.delay.values.front());
    const double rate = (transition.delay.law == Distribution::exponential_by_rate ? argument : 1 / argument) *
                        present_value(state, transition.speed) * static_cast<double>(clocks);
    return std::isfinite(rate) ? rate / state.tables->timebase.per_unit() : 0;
}

double firing_probability(const simulation::Engine& run, net::TransitionId id) {
    if (run.due(id) != run.now()) return 0;
    const simulation::SimulationState& state = run.state();
    const simulation::EngineTables& tables = *state.tables;
    const simulation::TransitionInfo& own = tables.transition_info[tables.slots[id]];
    double total = 0;
    for (const net::TransitionId rival : run.ready()) {
        const simulation::TransitionInfo& info = tables.transition_info[tables.slots[rival]];
        if (info.level < own.level) return 0;
        if (info.level > own.level) break;
        total += info.transition->weight.is_constant() ? info.weight : present_value(state, info.transition->weight);
    }
    return total > 0 ? present_value(state, own.transition->weight) / total : 0;
}

}  // namespace pnsim::experiment::splitting
