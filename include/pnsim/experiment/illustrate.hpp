// Collects the data for the charts of an HTML report.

#pragma once

#include "pnsim/experiment/run.hpp"
#include "pnsim/results/illustrations.hpp"

namespace pnsim {

/// Makes the histograms, timeline and replay for `results`, which must come from running the net with these options or
/// from solving it. Missing histograms come from a short simulation. This takes a few million firings.
[[nodiscard]] Illustrations illustrate(const Net& given, const RunOptions& options, const Results& results);

}  // namespace pnsim
