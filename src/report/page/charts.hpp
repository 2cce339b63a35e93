// Chooses the charts that show a result. The most informative chart comes first in each list.
#pragma once

#include <vector>

#include "pnsim/results/illustrations.hpp"
#include "pnsim/results/sweep.hpp"
#include "report/page/chart.hpp"

namespace pnsim::report {

[[nodiscard]] std::vector<Chart> charts_of(const Results& results, const Illustrations& shown);
[[nodiscard]] std::vector<Chart> charts_of(const SweepResults& sweep);

}  // namespace pnsim::report
