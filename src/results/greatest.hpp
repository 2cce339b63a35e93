// Selects the largest items of a list.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

namespace pnsim {

/// Returns the `most` items with the greatest `size(item)`, in descending order. Equal items keep their order. No size
/// may be NaN.
template <class Item, class Size>
[[nodiscard]] std::vector<Item> greatest(std::vector<Item> items, std::size_t most, const Size& size) {
    std::ranges::stable_sort(items, std::greater{}, size);
    items.resize(std::min(items.size(), most));
    return items;
}

}  // namespace pnsim
