#pragma once

#include <functional>

#include "markov/sojourn_times.hpp"
#include "pnsim/analysis/solve.hpp"

namespace pnsim::markov {

/// Sees each truncation's solution. The last is the one that the results come from.
using ChainObserver = std::function<void(const Ctmc&, const SojournTimes&)>;

[[nodiscard]] Results solve_compiled(const CompiledNet& net, const SolveOptions& options,
                                     const ChainObserver& observer = {});

}  // namespace pnsim::markov
