// The stationary distribution of an irreducible chain.
#pragma once

#include <vector>

#include "markov/rate_matrix.hpp"

namespace pnsim::markov {

struct StationaryDistribution {
    std::vector<double> shares;
    /// An earlier iterate, with some hundred times the residual: how far a figure moves between the two gauges its
    /// error. Empty after a direct solution.
    std::vector<double> rough;
    double error = rounding_error;  ///< relative, and beyond what `rough` shows
};

/// Reduces the chain if that is cheap, else iterates, and reduces after all if that fails. Throws CutShort if nothing
/// succeeds.
[[nodiscard]] StationaryDistribution stationary(const RateMatrix& matrix, std::uint64_t spare_bytes, ThreadPool& pool,
                                                const std::stop_token& stop);

/// The iteration alone. Its error is infinite if it did not converge.
[[nodiscard]] StationaryDistribution stationary_by_iteration(const RateMatrix& matrix, ThreadPool& pool,
                                                             const std::stop_token& stop);

}  // namespace pnsim::markov
