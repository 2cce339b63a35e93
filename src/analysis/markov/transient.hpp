// A chain from its start to a given time, by uniformisation.
#pragma once

#include <vector>

#include "analysis/markov/rate_matrix.hpp"

namespace pnsim::analysis {

struct Transient {
    std::vector<double> time;    ///< the mean time spent in each state
    std::vector<double> at_end;  ///< the probability of each state
    double error = rounding_error;
};

/// Throws CutShort if it would take too long.
[[nodiscard]] Transient transient(const RateMatrix& matrix, std::vector<double> start, double horizon, Team& team,
                                  const std::stop_token& stop);

}  // namespace pnsim::analysis
