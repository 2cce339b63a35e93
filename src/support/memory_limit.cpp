#include "support/memory_limit.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace pnsim {

std::uint64_t default_memory_limit() {
    auto least = static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    for (const char* file : {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
        if (std::uint64_t bytes = 0; std::ifstream(file) >> bytes) least = std::min(least, bytes);
    }
    // These count address space, of which a growing array holds up to half more than it uses.
    for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
        if (rlimit limit{}; getrlimit(resource, &limit) == 0)
            least = std::min<std::uint64_t>(least, limit.rlim_cur / 3 * 2);
    }
    return least / 4 * 3;
}

}  // namespace pnsim
