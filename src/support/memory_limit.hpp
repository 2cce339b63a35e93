#pragma once

#include <cstdint>

namespace pnsim {

/// Three quarters of the least of the machine's memory, the container's and the process's limits, in bytes.
[[nodiscard]] std::uint64_t default_memory_limit();

}  // namespace pnsim
