// Solves a net whose delays are all exponential, or made of exponential phases.
#pragma once

#include <functional>

#include "markov/solution.hpp"

namespace pnsim::markov {

/// Is called with the solution of each truncation. The last call has the one that the results come from.
using ChainObserver = std::function<void(const Ctmc&, const SojournTimes&)>;

/// A net that was unfolded by class has no routes to follow a customer by, and is only truncated.
enum class Extent : std::uint8_t { all, rewards_only };

/// An open net is solved by the matrix-geometric method if that applies and there is no observer, and else truncated.
/// Throws Error if the net has a general delay.
[[nodiscard]] Solution solve_markov_chain(const CompiledNet& net, const MarkovNet& markov, const SolveOptions& options,
                                          const ChainObserver& observer, Extent extent);

}  // namespace pnsim::markov
