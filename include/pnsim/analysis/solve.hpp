// The figures of `run`, computed from the net's Markov chain. docs/exact.md says which nets have one.
#pragma once

#include <optional>

#include "pnsim/analysis/reach.hpp"
#include "pnsim/model/net.hpp"
#include "pnsim/results/results.hpp"

namespace pnsim {

struct SolveOptions {
    // With neither, the figures are of the steady state or, if the net surely dies, of its life.
    std::optional<double> until;
    std::optional<Expression> stop_when;
    SearchLimits limits;
    std::optional<double> every;  ///< also give the figures for each interval of this length; it needs `until`
};

/// Half-widths are numerical errors. At a limit the results are partial, and a note says which it was. Throws Error for
/// a bad model, and for one that is not Markovian.
[[nodiscard]] Results solve(const Net& net, const SolveOptions& options = {});

/// Gives the states of `found.graph`, which `reach` made of the same net, their long-run probabilities, and its edges
/// their rates. Throws as `solve` does.
void add_rates(const Net& net, const SearchLimits& limits, Reachability& found);

}  // namespace pnsim
