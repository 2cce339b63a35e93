// Which places hold customers, and how each transition carries them.
#pragma once

#include "net/semantics/compiled_net.hpp"

namespace pnsim::net {

/// Adds the declared flows, or else an inferred one, and gives each transition its routes. It needs the places'
/// bounds, and sees a `hold` as one transition. Throws Error where a declared flow's customers cannot be followed.
void add_flows(const Net& model, const CompileOptions& options, CompiledNet& net);

/// Whether an input arc of the transition comes from a flow.
[[nodiscard]] bool takes_customers(const CompiledNet& net, const Transition& transition);

/// Sets the entrances, the exits, `may_lose` and `regrouped_by` of each flow. The holds must have been expanded.
void find_entrances_and_exits(CompiledNet& net);

/// The places through which the tokens from the net's sources pass; none if that is unclear.
[[nodiscard]] std::vector<PlaceId> infer_flow(const CoreNet& net);

}  // namespace pnsim::net
