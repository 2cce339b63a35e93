#pragma once

#include <optional>

#include "statespace/explicit/explorer.hpp"

namespace pnsim::statespace {

/// The tokens in the model's own places, over all the states that were found.
struct PlaceBounds {
    Marking most;
    long double max_in_all = 0;
    std::optional<StateId> first_other_total;  ///< than the initial marking's
};

[[nodiscard]] PlaceBounds find_place_bounds(Explorer& explorer);

}  // namespace pnsim::statespace
