// Software prefetching.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace pnsim::simulation {

/// Asks the processor to bring `count` items into the cache. The address need not be valid.
template <class Item>
void fetch(const Item* items, std::size_t count = 1) {
    constexpr std::size_t line = 64;
    const std::size_t bytes = count * sizeof(Item);
    const auto fetch_at = [&](std::size_t offset) {
        __builtin_prefetch(std::bit_cast<const void*>(std::bit_cast<std::uintptr_t>(items) + offset));
    };
    for (std::size_t offset = 0; offset < bytes; offset += line) fetch_at(offset);
    // The items may reach into one more cache line.
    if (bytes > alignof(Item)) fetch_at(bytes - 1);
    asm volatile("");  // Without this, g++ drops a loop of prefetches as having no effect.
}

}  // namespace pnsim::simulation
