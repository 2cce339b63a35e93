// The stationary distribution of an irreducible chain.
#pragma once

#include <vector>

#include "analysis/markov/rate_matrix.hpp"

namespace pnsim::analysis {

struct Balance {
    std::vector<double> shares;
    /// An earlier iterate, with some hundred times the residual: how far a figure moves between the two gauges its
    /// error. Empty after a direct solution.
    std::vector<double> rough;
    double error = rounding_error;  ///< relative, and beyond what `rough` shows
};

/// Reduces the chain if that is cheap, else iterates, and reduces after all if that fails. Throws CutShort if nothing
/// succeeds.
[[nodiscard]] Balance balance(const RateMatrix& matrix, std::uint64_t spare_bytes, Team& team,
                              const std::stop_token& stop);

/// The iteration alone. Its error is infinite if it did not converge.
[[nodiscard]] Balance balance_by_iteration(const RateMatrix& matrix, Team& team, const std::stop_token& stop);

}  // namespace pnsim::analysis
