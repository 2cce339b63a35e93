// The design of an experiment, as a list of points.

#pragma once

#include <string>
#include <vector>

#include "pnsim/model/error.hpp"

namespace pnsim {

/// An explicit list of the points that a sweep tries, in place of every combination of the factors.
struct SweepPlan {
    /// One point of the plan.
    struct Row {
        std::vector<std::string> values;  ///< one for each factor
        SourcePosition position;
        std::string signs;  ///< in a two-level plan, '-' or '+' for each factor
    };

    std::string name;  ///< such as "2^(5-1) factorial plan of resolution V"
    std::vector<std::string> factors;
    std::vector<std::string> labels;  ///< those of the factors that only name a row, and change nothing
    std::vector<Row> rows;
    std::vector<std::string> generators;  ///< for a fractional plan, such as "e = a*b*c*d"
    Notes notes;
};

}  // namespace pnsim
