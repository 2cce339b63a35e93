#pragma once

#include "pnsim/experiment/run.hpp"
#include "pnsim/results/illustrations.hpp"

namespace pnsim {

/// All that a page shows of `results` but the picture of the net. They came from running the net with these options, or
/// from solving it. Without RunOptions::histograms, a short simulation gives those. It takes some million firings.
[[nodiscard]] Illustrations illustrate(const Net& given, const RunOptions& options, const Results& results);

}  // namespace pnsim
