#pragma once

#include "net/semantics/compiled_net.hpp"

namespace pnsim::net {

/// Says for each plain `waited` in which input places its transition's customers wait. It needs the flows and the
/// pools. Throws Error where that is unclear, and for `waited(place)` of a place that the transition does not take
/// from.
void resolve_waited(CompiledNet& net);

}  // namespace pnsim::net
