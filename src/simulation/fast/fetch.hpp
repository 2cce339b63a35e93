#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

namespace pnsim::simulation {

/// Asks the processor to bring so many items into the cache. They need not exist.
template <class Item>
void fetch(const Item* items, std::size_t count = 1) {
    constexpr std::size_t line = 64;
    const std::size_t bytes = count * sizeof(Item);
    const auto fetch_at = [&](std::size_t offset) {
        __builtin_prefetch(std::bit_cast<const void*>(std::bit_cast<std::uintptr_t>(items) + offset));
    };
    for (std::size_t offset = 0; offset < bytes; offset += line) fetch_at(offset);
    // They may reach into one more line.
    if (bytes > alignof(Item)) fetch_at(bytes - 1);
    asm volatile("");  // else g++ drops a loop of these as having no effect
}

}  // namespace pnsim::simulation
