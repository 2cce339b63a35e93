// Finds the markings of a set in which a formula holds.
#pragma once

#include "statespace/symbolic/diagrams.hpp"

namespace pnsim::statespace::symbolic {

/// What a condition needs to know of the reachable markings. No places may be merged.
struct ConditionContext {
    Diagrams& diagrams;
    const Marking& most;              ///< the most tokens in each place
    std::function<Node()> deadlocks;  ///< the markings in which Op::argument is 1
};

/// The part of a set of reachable markings in which the formula is not 0. Throws Error if it has no value in one of
/// them.
[[nodiscard]] Node satisfying(const ConditionContext& context, Node set, const net::Formula& condition);

/// The markings of the set that pass all the tests of one of the events. A place may be constant, and have several
/// tests.
[[nodiscard]] Node passing_any(Diagrams& diagrams, Node set, std::span<const Event> events);

/// The markings of the set that have at least as many tokens everywhere as one of `smaller`, and somewhere more.
[[nodiscard]] Node strictly_covering(Diagrams& diagrams, Node set, Node smaller);

}  // namespace pnsim::statespace::symbolic
