#pragma once

#include <optional>

#include "analysis/explorer.hpp"

namespace pnsim::analysis {

/// The tokens in the model's own places, over all the states that were found.
struct Census {
    Marking most;
    long double most_in_all = 0;
    std::optional<StateId> first_other_total;  ///< than the initial marking's
};

[[nodiscard]] Census take_census(Explorer& explorer);

}  // namespace pnsim::analysis
