// How much memory an analysis may take when its options set no limit.
#pragma once

#include <cstdint>

#include "support/system.hpp"

namespace pnsim {

/// Three quarters of the usable memory, in bytes.
[[nodiscard]] inline std::uint64_t default_memory_limit() { return usable_memory() / 4 * 3; }

}  // namespace pnsim
