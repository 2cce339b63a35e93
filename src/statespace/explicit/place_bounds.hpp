// The greatest numbers of tokens in the markings that a search has found.
#pragma once

#include "statespace/explicit/explorer.hpp"

namespace pnsim::statespace {

[[nodiscard]] PlaceBounds find_place_bounds(Explorer& explorer);

}  // namespace pnsim::statespace
