// The passage of one token from one FIFO buffer to another.
#pragma once

#include <cstdint>

#include "simulation/engine/state.hpp"

namespace pnsim::simulation {

/// Moves one token, and records its wait and, if it leaves a flow, its sojourn. The test of `population_change` only
/// skips work that would have no effect, so the dense paths leave it out.
template <bool Dense>
void apply_move(SimulationState& run_state, const ResolvedMove& move, double now, bool tells_entrances_apart) {
    // A load that may follow a store to the same address waits until the addresses of all earlier stores are known. So
    // all indices of buffers are read before anything is written through them, which makes a small net a third faster.
    const bool crosses = Dense || move.population_change != 0;
    const Token& taken = move.from->pop();
    if constexpr (!Dense) move.from->rewind_if_empty();
    Token& put = move.to->push();
    double& wait = move.wait->append();
    double* sojourn = crosses ? &move.sojourn->append() : nullptr;
    const double since = taken.since;
    const double born = taken.born;
    const std::uint32_t tag = taken.tag;
    if (crosses) SimulationState::change_population(*move.population, move.population_change, now);
    put.since = now;
    put.born = crosses ? born + move.is_new * now : born;
    put.tag = tag + move.entrance;
    wait = now - since;
    run_state.flush_if_full(*move.wait, born);
    if (!crosses) return;
    *sojourn = now - born;
    run_state.flush_if_full(*move.sojourn, born);
    if (tells_entrances_apart) run_state.record(select(move.population_change < 0, tag, no_series), now - born, born);
}

/// Applies the Changes and Moves of a transition with FiringMethod::losing, when the place of that output is full.
[[gnu::noinline]] inline void fire_with_loss(SimulationState& run_state, TransitionSlot slot,
                                             const EffectInfo& output) {
    const EngineTables& tables = *run_state.tables;
    const HotData& hot = run_state.transitions[slot].hot;
    const PlaceState& full = run_state.places[output.place];
    const double now = run_state.stamp;
    ++run_state.counted.transitions[tables.id_of(slot)].lost;
    --run_state.counted.places[output.place].added;  // `collect` adds one for every firing.
    for (const ResolvedChange& change : hot.changes.of(run_state.changes)) {
        if (change.place != &full) run_state.change<true>(change, now);
    }
    for (const ResolvedMove& move : hot.moves.of(run_state.moves)) {
        if (move.to != &full.fifo) {
            apply_move<false>(run_state, move, now, tables.tells_entrances_apart);
        } else if (output.flow != none) {
            const bool is_new = move.population_change > 0;
            const Token token = is_new ? Token{now, now} : move.from->pop();
            if (!is_new) {
                run_state.record(run_state.series_of(*move.wait), now - token.since, token.born);
                SimulationState::change_population(run_state.populations[output.flow], -1, now);
            }
            run_state.record_loss(output.flow, token.born);
        }
    }
}

}  // namespace pnsim::simulation
