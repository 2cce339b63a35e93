// The transient solution of a chain, by uniformisation.
#pragma once

#include <functional>
#include <vector>

#include "markov/rate_matrix.hpp"

namespace pnsim::markov {

/// The solution over one span of time.
struct Transient {
    std::vector<double> time;    ///< the mean time spent in each state
    std::vector<double> at_end;  ///< the probability of each state
    double error = rounding_error;
};

/// Equal lengths of time, one after the other.
struct Spans {
    double length = 0;
    std::size_t count = 1;
};

/// Solves the chain from the distribution `start`, and calls `visit` for each span in turn. Throws CutShort if that
/// would take too long.
void solve_transient(const RateMatrix& matrix, std::vector<double> start, Spans spans, ThreadPool& pool,
                     const std::stop_token& stop, const std::function<void(const Transient&)>& visit);

}  // namespace pnsim::markov
