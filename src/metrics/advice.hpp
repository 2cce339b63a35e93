// Adds the notes that help a reader to interpret the figures of a net.
#pragma once

#include "net/semantics/compiled_net.hpp"
#include "pnsim/results/results.hpp"

namespace pnsim::metrics {

/// Adds notes on what was assumed, and on figures that are right but might mislead. They follow from the net and its
/// figures alone, so a simulation and an exact solution give the same.
void advise(const net::CompiledNet& net, Results& results);

}  // namespace pnsim::metrics
