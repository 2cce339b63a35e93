// Validates a simulation against the exact solution of the same net.

#pragma once

#include "pnsim/experiment/run.hpp"

namespace pnsim {

/// Gives each figure of `results`, which `run(net, options)` returned, its exact value where the net's Markov chain has
/// one. A note says how they compare, or why there are none. Returns how many figures disagree.
std::size_t check_against_exact(const Net& net, const RunOptions& options, Results& results);

}  // namespace pnsim
