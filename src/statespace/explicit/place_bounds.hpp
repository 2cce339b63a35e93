// The greatest numbers of tokens in the markings that a search has found.
#pragma once

#include <optional>

#include "statespace/explicit/explorer.hpp"

namespace pnsim::statespace {

/// The tokens in the model's own places, over all the states that were found.
struct PlaceBounds {
    Marking most;
    long double max_in_all = 0;
    /// The first state whose total of tokens differs from that of the initial marking.
    std::optional<StateId> first_other_total;
};

[[nodiscard]] PlaceBounds find_place_bounds(Explorer& explorer);

}  // namespace pnsim::statespace
