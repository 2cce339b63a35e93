// Which places hold customers, and how each transition carries them.
#pragma once

#include "net/semantics/compiled_net.hpp"

namespace pnsim::net {

/// Adds the declared flows, or else an inferred one, and gives each transition its routes. It needs the places'
/// bounds, and sees a `hold` as one transition. Throws Error where a declared flow's customers cannot be followed.
void add_flows(const Net& model, const CompileOptions& options, CompiledNet& net);

/// Sets the entrances, the exits and `may_lose` of each flow. The holds must have been expanded.
void find_entrances_and_exits(CompiledNet& net);

/// The places through which the tokens from the net's sources pass; none if that is unclear.
[[nodiscard]] std::vector<PlaceId> infer_flow(const CompiledNet& net);

}  // namespace pnsim::net
