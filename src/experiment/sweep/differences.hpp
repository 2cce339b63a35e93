// Compares a point of a sweep with its baseline.

#pragma once

#include <vector>

#include "pnsim/results/sweep.hpp"

namespace pnsim::experiment {

/// The difference, with its confidence interval, in each key figure that both results have.
[[nodiscard]] std::vector<Difference> differences(const Results& point, const Results& baseline);

}  // namespace pnsim::experiment
