// Finds times at which the firings of a path through the classes can happen.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "statespace/timed/zone.hpp"

namespace pnsim::statespace::timed {

/// Names an unknown time: that of a firing, or that at which a clock runs out. Moment 0 is the start.
using Moment = std::uint32_t;

/// Says that the time of `first` minus that of `second` keeps within the bound.
struct TimeConstraint {
    Moment first = 0;
    Moment second = 0;
    Bound bound = no_bound;
};

/// The earliest time of each moment, in the net's unit. Where a strict bound leaves no earliest, it is later by a round
/// fraction of that unit. The constraints must have a solution.
[[nodiscard]] std::vector<double> earliest_times(std::size_t moments, std::vector<TimeConstraint> constraints,
                                                 long double ticks_per_unit);

}  // namespace pnsim::statespace::timed
