// A run is a function of its seed. So whatever needs a closer look makes it again, and the runs that give the report
// need not be ready for that.
#pragma once

#include <vector>

#include "experiment/study.hpp"

namespace pnsim::experiment {

/// Tells RunOptions::trace and RunOptions::departure of the first run.
void follow_first_run(const Study& study, std::uint64_t firings);

/// Throws Error if RunOptions::every makes more intervals than can be kept.
[[nodiscard]] std::vector<Ticks> interval_edges(const Study& study, const Course& course);

/// The figures of each interval between the edges, from the runs that gave `findings`. None if interrupted.
[[nodiscard]] std::vector<IntervalResults> by_interval(const Study& study, const Course& course,
                                                       const std::vector<Ticks>& edges, const Findings& findings);

}  // namespace pnsim::experiment
