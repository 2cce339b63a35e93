// Solves a net in which at most one clock that is not exponential runs at a time.
#pragma once

#include "markov/solution.hpp"

namespace pnsim::markov {

/// Gives the steady state or, if the net surely ends, its life. An open net is truncated at growing limits. Throws
/// Error if the net is not a Markov regenerative one of that kind, and under `SolveOptions::until`.
[[nodiscard]] Solution solve_regenerative(const CompiledNet& net, const MarkovNet& markov, const SolveOptions& options);

}  // namespace pnsim::markov
