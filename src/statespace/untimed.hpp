// Nets as the analyses of markings need them.
#pragma once

#include <span>

#include "net/semantics/marking_rule.hpp"

namespace pnsim::statespace {

/// A flat net without its delays and priorities, so that a hold fires in one step.
[[nodiscard]] net::CompiledNet compile_plain(const Net& model);

/// Throws Error where something beside the marking decides what can fire, or what it moves. Priorities are left
/// to the search, since they matter only in a marking in which rivals meet.
void require_marking_is_state(const net::CompiledNet& net);
void require_marking_decides(const net::Formula& formula);
/// Throws the Error for such a marking.
[[noreturn]] void refuse_open_order(const net::CompiledNet& net, const net::Marking& marking,
                                    std::span<const net::TransitionId> rivals);

/// Whether the marking can make its delay infinite although a clock that was drawn earlier would run on.
[[nodiscard]] bool can_outlive_its_delay(const net::Transition& transition);
/// Throws Error if the firing does that to such a transition, since the marking does not tell that it can still fire.
void require_no_leftover_clock(const net::CompiledNet& net, net::TransitionId timed, const net::Marking& before,
                               net::TransitionId fired);

}  // namespace pnsim::statespace
