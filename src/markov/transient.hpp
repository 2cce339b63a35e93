// A chain through time, by uniformisation.
#pragma once

#include <functional>
#include <vector>

#include "markov/rate_matrix.hpp"

namespace pnsim::markov {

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

/// Visits each span in turn. Throws CutShort if it would take too long.
void follow_in_time(const RateMatrix& matrix, std::vector<double> start, Spans spans, ThreadPool& pool,
                    const std::stop_token& stop, const std::function<void(const Transient&)>& visit);

}  // namespace pnsim::markov
