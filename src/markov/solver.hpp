// The exact solution of a compiled net, for callers that also want to see its chain.
#pragma once

#include <functional>

#include "markov/sojourn_times.hpp"
#include "pnsim/analysis/solve.hpp"

namespace pnsim::markov {

/// Is called with the solution of each truncation. The last call has the one that the results come from.
using ChainObserver = std::function<void(const Ctmc&, const SojournTimes&)>;

[[nodiscard]] Results solve_compiled(const CompiledNet& net, const SolveOptions& options,
                                     const ChainObserver& observer = {});

}  // namespace pnsim::markov
