#pragma once

#include <string>
#include <vector>

#include "pnsim/results/results.hpp"

namespace pnsim::report {

/// One figure through the intervals of a run.
struct Column {
    std::string heading;
    std::vector<Estimate> values;
};

/// The measures, then the queueing figures of each flow, then, if `nodes`, those of each place and transition.
[[nodiscard]] std::vector<Column> interval_columns(const Results& results, bool nodes);

}  // namespace pnsim::report
