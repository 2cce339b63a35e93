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

}  // namespace pnsim::simulation
