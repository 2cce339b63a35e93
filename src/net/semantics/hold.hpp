// Expresses `firing=hold` (three-phase firing) with ordinary transitions and hidden places.
#pragma once

#include "net/semantics/compiled_net.hpp"

namespace pnsim::net {

/// Rewrites each timed `firing=hold` transition as a start, a delay and an end, with hidden places between them.
/// Where the end can never be blocked, the delay is its own end. The output weights and `waited` are read at the
/// start.
void expand_holds(const Net& model, const CompileOptions& options, CompiledNet& net);

}  // namespace pnsim::net
