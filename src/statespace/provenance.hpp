// Records which model and options an exact solution came from.
#pragma once

#include "pnsim/analysis/solve.hpp"

namespace pnsim::statespace {

/// Returns the version, the model's fingerprint and the options that bear on the figures.
[[nodiscard]] Provenance provenance_of(const Net& given, const SolveOptions& options);

}  // namespace pnsim::statespace
