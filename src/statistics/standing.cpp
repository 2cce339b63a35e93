#include "statistics/standing.hpp"

namespace pnsim::statistics {

void Standing::take_from(const simulation::Engine& engine) {
    const simulation::Board& board = engine.board();
    now = engine.now();
    effort = engine.effort();
    firings = engine.firings();
    dead = engine.death().has_value();
    tokens.resize(board.plan->net->places.size());
    for (std::size_t p = 0; p < tokens.size(); ++p) tokens[p] = board.places[p].tokens;
    transitions.resize(board.plan->transitions);
    for (net::TransitionId t = 0; t < transitions.size(); ++t) {
        const simulation::TransitionState& state = board.transitions[board.plan->ranks[t]];
        transitions[t] = {engine.due(t), state.clocks, state.firings};
    }
}

void carry(Parcel& parcel, Standing& standing) {
    auto& [now, effort, firings, dead, tokens, transitions] = standing;
    parcel(now, effort, firings, dead, tokens, transitions);
}

}  // namespace pnsim::statistics
