// Measurements of a real system, as plain values. pnsim/formats/observations.hpp reads them from files.

#pragma once

#include <string>
#include <vector>

#include "pnsim/support/diagnostic.hpp"

namespace pnsim {

/// Observed durations, in the order in which they occurred.
struct ObservedDurations {
    std::vector<double> values;
    std::string name;       ///< such as the heading of their column; may be empty
    std::string time_unit;  ///< such as "min"; empty if it is not known
    SourcePosition source;
    Notes notes;  ///< what the reader left out or assumed
};

/// What happened to each customer of one queue. The three lists have one length, and may be in any order.
struct QueueLog {
    std::vector<double> arrivals;
    /// When each service began. It is NaN for a customer who gave up waiting.
    std::vector<double> starts;
    /// When each customer left, served or not.
    std::vector<double> ends;
    /// With a unit, the time 0 is a midnight, and the arrivals are tested for a daily pattern.
    std::string time_unit;
    SourcePosition source;
    Notes notes;  ///< what the reader left out or assumed
};

}  // namespace pnsim
