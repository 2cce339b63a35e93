#pragma once

#include <algorithm>
#include <functional>
#include <vector>

namespace pnsim {

/// The `most` with the greatest `size(item)`, which must not be NaN. The greatest come first, and equals in their
/// order.
template <class Item, class Size>
[[nodiscard]] std::vector<Item> greatest(std::vector<Item> items, std::size_t most, const Size& size) {
    std::ranges::stable_sort(items, std::greater{}, size);
    items.resize(std::min(items.size(), most));
    return items;
}

}  // namespace pnsim
