// The figures of `run`, computed exactly. docs/guides/exact.md says for which nets, and by which methods.
#pragma once

#include <optional>

#include "pnsim/analysis/reach.hpp"
#include "pnsim/model/net.hpp"
#include "pnsim/results/markov_chain.hpp"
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
/// a bad model, and for one that no method fits.
[[nodiscard]] Results solve(const Net& net, const SolveOptions& options = {});

/// Does the same, and also gives the net's continuous-time Markov chain. Throws Error if the net has none, or if it had
/// to be truncated. The chain is left empty if the results are partial.
[[nodiscard]] Results solve(const Net& net, const SolveOptions& options, MarkovChain& chain);

/// The steady state of a net without chance, if it is seen to repeat itself within about that many firings, and if
/// every figure of a simulation can be given. `run` tries this first.
[[nodiscard]] std::optional<Results> solve_if_periodic(const Net& net, std::uint64_t most_firings,
                                                       const std::stop_token& stop = {});

/// Gives the states of `found.graph`, which `reach` made of the same net, their long-run probabilities, and its edges
/// their rates. Throws Error if the net has no continuous-time Markov chain.
void add_rates(const Net& net, const SearchLimits& limits, Reachability& found);

}  // namespace pnsim
