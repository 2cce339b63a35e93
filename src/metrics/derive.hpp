// The one derivation of a report's figures, for estimates and exact values alike.
#pragma once

#include "metrics/measurements.hpp"
#include "net/semantics/compiled_net.hpp"

namespace pnsim::metrics {

/// Fills in the flows, places, transitions, measures and the end time, and adds the notes that bear on them.
void derive(const net::CompiledNet& net, const Measurements& measured, Results& results);

}  // namespace pnsim::metrics
