// Two rules of clocks that are not exponential, for the methods that keep such clocks in their states.
#pragma once

#include "markov/markov_net.hpp"
#include "net/semantics/marking_rule.hpp"

namespace pnsim::markov {

/// The speed of the transition's clocks in the rule's marking. Throws Error if it is negative or infinite.
[[nodiscard]] double speed_of(const net::Transition& transition, const net::MarkingRule& rule);

/// How many clocks of `timed` can survive the middle of another firing, when that has taken its tokens and not yet put
/// any. Only clock=intermediate sets a limit.
[[nodiscard]] Tokens degree_during(const CoreNet& net, const net::Transition& timed, TransitionId fired,
                                   const Marking& before, const Marking& after);

}  // namespace pnsim::markov
