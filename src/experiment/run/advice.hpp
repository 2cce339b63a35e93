// The notes on a report that are specific to simulation.

#pragma once

#include "net/semantics/compiled_net.hpp"
#include "pnsim/results/results.hpp"
#include "statistics/figures.hpp"

namespace pnsim::experiment {

/// Adds the notes that only a simulation needs. Those that an exact solution gives too are in metrics/advice.
void advise(const net::CompiledNet& net, const statistics::Figures& figures, Results& results);

}  // namespace pnsim::experiment
