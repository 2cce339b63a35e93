#pragma once

#include "net/compiled_net.hpp"
#include "pnsim/results/results.hpp"
#include "statistics/figures.hpp"

namespace pnsim::experiment {

/// Adds notes on what was assumed, and on figures that are right but might mislead.
void advise(const net::CompiledNet& net, const statistics::Figures& figures, Results& results);

}  // namespace pnsim::experiment
