// Rate rewards that are linear in the marking.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "net/expression/formula.hpp"

namespace pnsim::simulation {

/// A constant plus a weighted sum of places. Its integral follows from those of the places, so it needs no watchers.
struct LinearForm {
    double constant = 0;
    std::vector<std::pair<net::PlaceId, double>> terms;
};

/// Returns nothing if the formula is not linear.
[[nodiscard]] std::optional<LinearForm> linear_form(const net::Formula& formula);

}  // namespace pnsim::simulation
