// Puts the engine's containers on huge pages. On pages of 4 KiB, each cache miss in a large net would also miss the
// TLB.
#pragma once

#include <cstddef>
#include <memory_resource>
#include <vector>

namespace pnsim::simulation {

/// A stateless memory resource that takes small blocks from the heap and puts large ones on huge pages.
[[nodiscard]] std::pmr::memory_resource* huge_pages();

/// An allocator that uses `huge_pages()`. A polymorphic allocator would be lost when its container is copied.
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

/// A vector that firings access at random.
template <class Item>
using Table = std::vector<Item, OnHugePages<Item>>;

}  // namespace pnsim::simulation
