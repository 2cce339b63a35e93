// The stationary distribution of an irreducible chain.
#pragma once

#include <vector>

#include "markov/rate_matrix.hpp"

namespace pnsim::markov {

/// The long-run probability of each state, with what is needed to judge its error.
struct StationaryDistribution {
    std::vector<double> shares;
    /// An earlier iterate, with some hundred times the residual: how far a figure moves between the two gauges its
    /// error. Empty after a direct solution.
    std::vector<double> rough;
    double error = rounding_error;  ///< relative, and beyond what `rough` shows
};

/// Solves the chain by state reduction if that is cheap, and otherwise by iteration. If iteration is too inaccurate, it
/// tries a costlier reduction. Throws CutShort if nothing succeeds.
[[nodiscard]] StationaryDistribution stationary(const RateMatrix& matrix, std::uint64_t spare_bytes, ThreadPool& pool,
                                                const std::stop_token& stop);

/// Solves the chain by iteration alone. The error is infinite if that did not converge.
[[nodiscard]] StationaryDistribution stationary_by_iteration(const RateMatrix& matrix, ThreadPool& pool,
                                                             const std::stop_token& stop);

}  // namespace pnsim::markov
