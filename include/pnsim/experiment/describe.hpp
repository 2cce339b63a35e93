// Checks and describes a net without simulating it.

#pragma once

#include "pnsim/model/net.hpp"
#include "pnsim/results/description.hpp"

namespace pnsim {

/// Checks the net as `run` would before it starts, and says how it was understood. Throws Error for a bad model.
[[nodiscard]] Description describe(const Net& given);

}  // namespace pnsim
