#pragma once

#include "pnsim/analysis/solve.hpp"

namespace pnsim::analysis {

[[nodiscard]] Provenance provenance_of(const Net& given, const SolveOptions& options);

}  // namespace pnsim::analysis
