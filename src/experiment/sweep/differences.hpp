#pragma once

#include <vector>

#include "pnsim/results/sweep.hpp"

namespace pnsim::experiment {

/// Of each key figure that both have.
[[nodiscard]] std::vector<Difference> differences(const Results& point, const Results& baseline);

}  // namespace pnsim::experiment
