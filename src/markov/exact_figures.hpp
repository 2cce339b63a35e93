#pragma once

#include "markov/rewards.hpp"
#include "pnsim/results/results.hpp"

namespace pnsim::markov {

/// Fills in the flows, places, transitions and measures, as `results.finite` says. Totals that are not numbers give a
/// report of names alone.
void report_totals(const CompiledNet& net, const std::vector<bool>& dropped, const Rewards& totals, Results& results);

}  // namespace pnsim::markov
