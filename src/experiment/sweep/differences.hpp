// Differences between the points of a sweep. They use common random numbers, so their runs are paired samples.

#pragma once

#include <string>
#include <vector>

#include "pnsim/results/sweep.hpp"

namespace pnsim::experiment {

/// `own`, which is a figure of `point`, minus the same figure of `baseline`. `id` is that of its residuals.
[[nodiscard]] Estimate paired_difference(const std::string& id, const Results& point, const Estimate& own,
                                         const Results& baseline, const Estimate& twin);

/// The difference in each key figure that both results have.
[[nodiscard]] std::vector<Difference> differences(const Results& point, const Results& baseline);

}  // namespace pnsim::experiment
