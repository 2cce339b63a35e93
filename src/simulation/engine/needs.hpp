// Decides how little each place and transition can get by with.
#pragma once

#include <vector>

#include "simulation/engine/engine_tables.hpp"

namespace pnsim::simulation {

struct TransitionNeeds {
    Timing timing = Timing::immediate;
    Tokens max_clocks = 1;
    bool claims = false;
    bool intricate = false;
    std::vector<net::Test> tests;    ///< those of its arcs, and of a guard that is no more than tests
    bool has_guard = false;          ///< any other
    bool has_formula_tests = false;  ///< more than `tests` decide how many clocks it has
};

struct Needs {
    std::vector<TransitionNeeds> transitions;
    std::vector<Storage> places;
    std::vector<bool> observed;  ///< by place: its waits are reported
    std::vector<bool> joined;    ///< by place: a join takes from it
    std::vector<bool> followed;  ///< by flow
    std::vector<bool> batches;   ///< by flow
};

/// What is observed may change how tokens are stored, but never how a transition draws its delays: that is why
/// adding a flow or a measure changes no firing.
[[nodiscard]] Needs needs_of(const net::CompiledNet& net, const TableChoices& options);

[[nodiscard]] Tokens max_clocks_in_any_marking(const net::Transition& transition);
[[nodiscard]] bool joins(const net::Transition& transition);
[[nodiscard]] bool inspects_tokens(const net::Transition& transition);
[[nodiscard]] bool delay_inspects_tokens(const net::Transition& transition);

}  // namespace pnsim::simulation
