// The exact chance that a transition is the next to fire, which a forced firing needs for its weight.
#pragma once

#include "simulation/engine/engine.hpp"

namespace pnsim::experiment::splitting {

/// Whether the two functions below apply. They do to a transition whose delay has no memory, and to an immediate one
/// whose rivals have weights and priorities that ask about no particular token.
[[nodiscard]] bool has_known_chance(const simulation::EngineTables& tables, net::TransitionId id);

/// The firings of a timed transition per tick, for as long as nothing else happens.
[[nodiscard]] double firing_rate(const simulation::Engine& run, net::TransitionId id);

/// The probability that an immediate transition fires next.
[[nodiscard]] double firing_probability(const simulation::Engine& run, net::TransitionId id);

}  // namespace pnsim::experiment::splitting
