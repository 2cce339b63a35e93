// Decides whether arrivals follow the time of day, and finds their schedule.

#pragma once

#include <cstddef>
#include <vector>

#include "pnsim/results/fit.hpp"

namespace pnsim::fitting {

struct DailyPattern {
    std::vector<RateStep> steps;  ///< empty if the rate is constant
    /// The gaps between the arrivals. With steps, time is stretched so that the rate is `open_rate` throughout.
    std::vector<double> gaps;
    double mean_rate = 0;         ///< over whole days
    double open_rate = 0;         ///< over the steps whose rate is not 0
    std::size_t closed_days = 0;  ///< days without any arrival, which were cut out
    bool sees_a_whole_day = true;
};

/// `arrivals` are sorted, count from a midnight, are multiples of `step` unless that is 0, and are not all equal. `day`
/// is the length of a day, or 0 if that is not known.
[[nodiscard]] DailyPattern daily_pattern_of(std::vector<double> arrivals, double step, double day);

}  // namespace pnsim::fitting
