#pragma once

#include "pnsim/analysis/solve.hpp"

namespace pnsim::statespace {

[[nodiscard]] Provenance provenance_of(const Net& given, const SolveOptions& options);

}  // namespace pnsim::statespace
