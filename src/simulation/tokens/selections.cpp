// Makes the selection for a set of filters that no customer has met before.
#include "simulation/tokens/selections.hpp"

#include <algorithm>

namespace pnsim::simulation {

std::uint32_t Selections::remember(const PlaceOfCustomers& place, std::uint32_t code) {
    const auto [known, is_new] = by_filters_.try_emplace(met_, all_.size());
    if (is_new) {
        Selection& selection = all_.emplace_back(Selection{.lists = place.lists});
        for (std::size_t i = 0; i < met_.size(); ++i) {
            if (met_[i] == '0') continue;
            const Filter& filter = place.filters[i];
            selection.lists.insert(selection.lists.end(), filter.lists.begin(), filter.lists.end());
            (filter.of_tokens ? selection.token_counters : selection.customer_counters).push_back(filter.counter);
        }
        std::ranges::sort(selection.lists);
    }
    if (code == none) return known->second;
    if (code >= by_code_.size()) by_code_.resize(code + 1, none);
    return by_code_[code] = known->second;
}

}  // namespace pnsim::simulation
