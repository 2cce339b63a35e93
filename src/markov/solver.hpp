// The exact solution of a compiled net, for callers that also want to see its chain.
#pragma once

#include <functional>

#include "markov/rewards.hpp"
#include "pnsim/analysis/solve.hpp"

namespace pnsim::markov {

/// Is called with the solution of each truncation. The last call has the one that the results come from.
using ChainObserver = std::function<void(const Ctmc&, const SojournTimes&)>;

/// Turns rewards into figures, in place of report_rewards. It is also told which counters were left out of the chain.
using Reporter = std::function<void(const std::vector<bool>& dropped, const Rewards&, Results&)>;

[[nodiscard]] Results solve_compiled(const CompiledNet& net, const SolveOptions& options,
                                     const ChainObserver& observer = {}, const Reporter& reporter = {});

}  // namespace pnsim::markov
