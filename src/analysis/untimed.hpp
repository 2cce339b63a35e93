// Nets as the analyses of markings need them.
#pragma once

#include "net/compiled_net.hpp"

namespace pnsim::analysis {

/// Without delays and priorities, so that a hold fires in one step.
[[nodiscard]] net::CompiledNet compile_plain(const Net& model);

/// Throws Error where something beside the marking decides what can fire, or what it moves.
void require_marking_is_state(const net::CompiledNet& net);
void require_marking_decides(const net::Formula& formula);

}  // namespace pnsim::analysis
