#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "net/expression/formula.hpp"

namespace pnsim::simulation {

/// A constant plus multiples of markings. Its integral follows from the places' own, so nothing has to watch it.
struct LinearForm {
    double constant = 0;
    std::vector<std::pair<net::PlaceId, double>> terms;
};

/// Nothing if the formula is not of that form.
[[nodiscard]] std::optional<LinearForm> linear_form(const net::Formula& formula);

}  // namespace pnsim::simulation
