#pragma once

#include "pnsim/results/sweep.hpp"
#include "support/archive.hpp"

namespace pnsim {

/// Packs or unpacks a point as a sweep's worker hands it in, which is without its histograms and differences.
void serialize(Archive& archive, SweepPoint& point);

}  // namespace pnsim
