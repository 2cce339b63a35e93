// Proposes orders of the variables. The size of a diagram depends on its order more than on anything else.
#pragma once

#include "statespace/symbolic/order_score.hpp"

namespace pnsim::statespace::symbolic {

/// Which variables share a level. Those that a formula of one transition reads always do.
enum class Grouping : std::uint8_t {
    units,      ///< those of a unit that the file declares
    semiflows,  ///< those that share one token by an invariant
    apart,
};

/// The variables of each level, in the order of the file.
[[nodiscard]] LevelOrder groups_of(const Encoding& encoding, const Flows& flows, Grouping grouping);

/// Different orders of the groups, the most promising first.
[[nodiscard]] std::vector<LevelOrder> orders_of(const Encoding& encoding, const Flows& flows, const LevelOrder& groups,
                                                Budget& budget);

}  // namespace pnsim::statespace::symbolic
