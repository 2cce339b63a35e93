#pragma once

#include "net/compiled_net.hpp"

namespace pnsim::net {

/// Rewrites each timed `firing=hold` transition as a start, a delay and an end, with hidden places between them.
/// Where the end can never be blocked, the delay is its own end.
void expand_holds(const Net& model, CompiledNet& net);

}  // namespace pnsim::net
