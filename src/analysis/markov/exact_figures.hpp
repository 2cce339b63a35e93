#pragma once

#include "analysis/markov/totals.hpp"
#include "pnsim/results/results.hpp"

namespace pnsim::analysis {

/// Fills in the flows, places, transitions and measures, as `results.finite` says. Totals that are not numbers give a
/// report of names alone.
void report_totals(const CompiledNet& net, const std::vector<bool>& dropped, const Totals& totals, Results& results);

}  // namespace pnsim::analysis
