#pragma once

#include "net/semantics/compiled_net.hpp"

namespace pnsim::net {

[[nodiscard]] bool can_be_blocked(const CompiledNet& net, const Transition& transition);

/// One machine that can be blocked or stopped, and that otherwise lacks a clock only for want of tokens.
[[nodiscard]] bool is_work_station(const CompiledNet& net, TransitionId id);

}  // namespace pnsim::net
