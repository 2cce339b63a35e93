// Solves a net without chance by following it until it repeats itself or ends.
#pragma once

#include <optional>

#include "markov/solution.hpp"

namespace pnsim::markov {

/// Whether every transition that has a delay has a fixed one, or never fires.
[[nodiscard]] bool has_only_fixed_delays(const CoreNet& net);

/// The net must have only fixed delays. There is no solution if a tie or a random order leaves a choice that matters.
/// `work` is in the units of WorkBudget; if it does not suffice, the solution is partial.
[[nodiscard]] std::optional<Solution> solve_periodic(const CompiledNet& net, const MarkovNet& markov,
                                                     const SolveOptions& options, double work);

}  // namespace pnsim::markov
