// Memory for the tables of a large net. On pages of 4 KiB, each of a firing's cache misses would also miss the TLB.
#pragma once

#include <cstddef>
#include <memory_resource>
#include <vector>

namespace pnsim::simulation {

/// Has no state. It takes small blocks from the heap, and asks the system to put large ones on huge pages.
[[nodiscard]] std::pmr::memory_resource* huge_pages();

/// Unlike a polymorphic allocator, it stays with a container's copy.
template <class Item>
struct OnHugePages {
    using value_type = Item;

    OnHugePages() = default;
    template <class Other>
    explicit OnHugePages(OnHugePages<Other> /*other*/) {}

    [[nodiscard]] static Item* allocate(std::size_t count) {
        return static_cast<Item*>(huge_pages()->allocate(count * sizeof(Item), alignof(Item)));
    }
    static void deallocate(Item* items, std::size_t count) {
        huge_pages()->deallocate(items, count * sizeof(Item), alignof(Item));
    }

    friend bool operator==(OnHugePages, OnHugePages) = default;
};

/// One that firings reach at random.
template <class Item>
using Table = std::vector<Item, OnHugePages<Item>>;

}  // namespace pnsim::simulation
