// Decides which place a plain `waited` in a formula refers to.
#pragma once

#include "net/semantics/compiled_net.hpp"

namespace pnsim::net {

/// Replaces each plain `waited` by the longest wait in the input places that hold the transition's customers. The flows
/// and the pools must be known. Throws Error if those places are unclear, or if `waited(place)` names a place that the
/// transition does not take from.
void resolve_waited(CompiledNet& net);

}  // namespace pnsim::net
