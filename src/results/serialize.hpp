// Lets errors and the points of a sweep travel between MPI ranks.
#pragma once

#include "pnsim/results/sweep.hpp"
#include "support/archive.hpp"

namespace pnsim {

/// Packs or unpacks the fields that results/fields.hpp lists for a point. Histograms and differences are not among
/// them.
void serialize(Archive& archive, SweepPoint& point);
void serialize(Archive& archive, Diagnostic& diagnostic);

}  // namespace pnsim
