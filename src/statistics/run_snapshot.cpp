// Copies the state of an engine into a snapshot, and serializes it.

#include "statistics/run_snapshot.hpp"

namespace pnsim::statistics {

void RunSnapshot::take_from(const simulation::Engine& engine) {
    const simulation::SimulationState& run_state = engine.state();
    now = engine.now();
    effort = engine.effort();
    firings = engine.firings();
    dead = engine.death().has_value();
    tokens.resize(run_state.tables->net->places.size());
    for (std::size_t p = 0; p < tokens.size(); ++p) tokens[p] = run_state.places[p].tokens;
    transitions.resize(run_state.tables->transitions);
    for (net::TransitionId t = 0; t < transitions.size(); ++t) {
        const simulation::TransitionState& state = run_state.transitions[run_state.tables->slots[t]];
        transitions[t] = {engine.due(t), state.clocks, state.firings};
    }
}

void serialize(Archive& archive, RunSnapshot& snapshot) {
    auto& [now, effort, firings, dead, tokens, transitions] = snapshot;
    archive(now, effort, firings, dead, tokens, transitions);
}

}  // namespace pnsim::statistics
