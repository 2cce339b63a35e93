// Approximates the distribution of an expression that draws, far into its tail.
#pragma once

#include <vector>

#include "statistics/distribution_tail.hpp"

namespace pnsim::statistics {

/// Whether the expression is a sum of draws with light tails, such as exponential ones.
[[nodiscard]] bool is_plainly_light(const net::Composition& composition);

/// The atoms of a composed law, negative ones included.
[[nodiscard]] std::vector<Atom> atoms_of_composed(const net::DelayValues& delay);

}  // namespace pnsim::statistics
