#pragma once

#include <functional>

#include "analysis/markov/occupancy.hpp"
#include "pnsim/analysis/solve.hpp"

namespace pnsim::analysis {

/// Sees each truncation's solution. The last is the one that the results come from.
using ChainObserver = std::function<void(const Chain&, const Occupancy&)>;

[[nodiscard]] Results solve_compiled(const CompiledNet& net, const SolveOptions& options,
                                     const ChainObserver& observer = {});

}  // namespace pnsim::analysis
