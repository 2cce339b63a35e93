// Approximates the distribution of an expression that draws, far into its tail.
#pragma once

#include <vector>

#include "statistics/distribution_tail.hpp"

namespace pnsim::statistics {

/// The atoms of a composed law. There are none if its tail is plainly light, as that of a sum of exponential draws is.
[[nodiscard]] std::vector<Atom> atoms_of_composed(const net::DelayValues& delay);

}  // namespace pnsim::statistics
