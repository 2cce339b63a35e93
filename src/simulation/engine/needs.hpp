// Finds the cheapest representation of each place and transition that still gives the net its meaning.
#pragma once

#include <vector>

#include "simulation/engine/engine_tables.hpp"

namespace pnsim::simulation {

/// The features of the engine that one transition needs.
struct TransitionNeeds {
    Timing timing = Timing::immediate;
    Tokens max_clocks = 1;
    bool claims = false;
    bool fires_by_general_rules = false;
    std::vector<net::Test> tests;    ///< The tests of its arcs, and of a guard that is a conjunction of such tests.
    bool has_guard = false;          ///< It has a guard of any other form.
    bool has_formula_tests = false;  ///< More than `tests` decides how many clocks it has.
};

/// The features of the engine that a net needs.
struct Needs {
    std::vector<TransitionNeeds> transitions;
    std::vector<Storage> places;
    std::vector<bool> observed;  ///< By place: its waits are reported.
    std::vector<bool> joined;    ///< By place: a join takes from it.
    std::vector<bool> followed;  ///< This and `batches` are as in EngineTables.
    std::vector<bool> batches;
    bool records = false;  ///< The customers of all flows have records.
};

/// Analyses the net. What is observed may change how tokens are stored, but never how a transition draws its delays.
/// That is why adding a flow or a measure changes no firing.
[[nodiscard]] Needs needs_of(const net::CompiledNet& net, const TableChoices& options);

[[nodiscard]] Tokens max_clocks_in_any_marking(const net::Transition& transition);
/// Whether the effect can put tokens for which there is no room, so that they are lost.
[[nodiscard]] bool may_lose(const net::CompiledNet& net, const net::Transition& transition,
                            const net::ArcEffect& effect);
[[nodiscard]] bool inspects_tokens(const net::Transition& transition);
[[nodiscard]] bool delay_inspects_tokens(const net::Transition& transition);

/// Whether the transition's clocks must remember their ages, as TableChoices::for_splitting asks.
[[nodiscard]] bool is_redrawn(const net::CompiledNet& net, const net::Transition& transition,
                              const TableChoices& options);

}  // namespace pnsim::simulation
