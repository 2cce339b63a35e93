// The exact solution of a compiled net, for callers that also want to see its chain.
#pragma once

#include "markov/truncation.hpp"

namespace pnsim::markov {

/// Chooses the method. With an observer or a reporter, only a net that has a continuous-time Markov chain is solved.
[[nodiscard]] Results solve_compiled(const CompiledNet& net, const SolveOptions& options,
                                     const ChainObserver& observer = {}, const Reporter& reporter = {});

}  // namespace pnsim::markov
