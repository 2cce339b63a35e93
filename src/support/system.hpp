// What the library asks of the operating system. Calls that only Linux has stay in system.cpp, with POSIX fallbacks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace pnsim {

/// The size of a transparent huge page. Random access to a large table on ordinary pages also misses the TLB.
inline constexpr std::size_t huge_page_bytes = std::size_t{1} << 21U;
/// The smallest block that is worth mapping, because each mapping interrupts all threads of the process.
inline constexpr std::size_t min_mapping_bytes = std::size_t{1} << 16U;

/// The size of the block that `map_pages` gives when asked for `bytes`.
[[nodiscard]] constexpr std::size_t mapping_size(std::size_t bytes) {
    const std::size_t step = bytes < huge_page_bytes / 4 ? min_mapping_bytes : huge_page_bytes;
    return (bytes + step - 1) / step * step;
}

/// Maps a block of zeros, on huge pages if it is large. A page takes memory only once it is written.
/// Throws std::bad_alloc.
[[nodiscard]] void* map_pages(std::size_t bytes);
/// Enlarges a block from `map_pages`, which may move. The new part is zero. Linux does this without copying.
[[nodiscard]] void* remap_pages(void* block, std::size_t old_bytes, std::size_t new_bytes);
void unmap_pages(void* block, std::size_t bytes);

/// The number of cores in the machine, which is at least 1.
[[nodiscard]] unsigned machine_cores();
/// The number of cores that this process may run on. A launcher such as mpirun may bind it to fewer than all.
[[nodiscard]] unsigned allowed_cores();

/// The least of the machine's memory, the container's limit and the process's limits, in bytes.
[[nodiscard]] std::uint64_t usable_memory();

/// Does the job on a thread with a stack of that size, waits for it, and passes on what it throws.
void run_with_stack(std::size_t bytes, const std::function<void()>& job);

}  // namespace pnsim
