// Checks that the marking is the whole state of a net, as the analyses of markings assume.
#pragma once

#include <span>

#include "net/semantics/marking_rule.hpp"

namespace pnsim::statespace {

/// Compiles a flat net without its delays, priorities and weights, so that a hold fires in one step.
[[nodiscard]] net::CoreNet compile_plain(const Net& model);

/// Throws Error if something other than the marking decides what can fire, or which tokens it moves. Priorities are
/// left to the search, since they matter only in markings that enable several transitions.
void require_marking_is_state(const net::CoreNet& net);
/// Throws Error if the formula depends on time or on particular tokens.
void require_marking_decides(const net::Formula& formula);
/// Throws Error for a marking that enables `rivals` but does not settle their priorities.
[[noreturn]] void refuse_open_order(const net::CoreNet& net, const net::Marking& marking,
                                    std::span<const net::TransitionId> rivals);

/// Whether a marking can make the transition's delay infinite while a clock that was drawn earlier runs on.
[[nodiscard]] bool can_outlive_its_delay(const net::Transition& transition);
/// Throws Error if firing `fired` does that to `timed`, since the new marking would not show that it can still fire.
void require_no_leftover_clock(const net::CoreNet& net, net::TransitionId timed, const net::Marking& before,
                               net::TransitionId fired);

}  // namespace pnsim::statespace
