// Compiles the measures that a model declares.
#pragma once

#include "net/semantics/compiled_net.hpp"

namespace pnsim::net {

/// Compiles the measures, and the statistics that they are made of. It needs the flows' exits.
void add_measures(const Net& model, Scope& scope, CompiledNet& net);

}  // namespace pnsim::net
