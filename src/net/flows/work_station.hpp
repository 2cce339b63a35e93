// Recognises the machines of a production line, whose time divides into working, blocked, stopped and starved.
#pragma once

#include "net/semantics/compiled_net.hpp"
#include "net/semantics/firing_rule.hpp"

namespace pnsim::net {

/// Whether the transition is a single machine that can be blocked or stopped, and is otherwise idle only when it lacks
/// input tokens.
[[nodiscard]] bool is_work_station(const CompiledNet& net, TransitionId id);

}  // namespace pnsim::net
