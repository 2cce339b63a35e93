// Priorities that are tuples, such as `[2, 1, waited]`. Their leading numbers are compared first, from the left, and
// one that is missing counts as 0. Only between transitions that tie on these does the last item matter.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pnsim/model/net.hpp"

namespace pnsim::net {

[[nodiscard]] bool has_priority_tuple(const pnsim::Transition& transition);

/// Puts a number in front of the transition's priority, which becomes a tuple if it is not one yet.
void prefix_priority(pnsim::Transition& transition, std::size_t number);

/// The last item of a tuple, or the whole of any other priority.
[[nodiscard]] Syntax last_criterion(const Expression& priority);

/// For each transition, the rank of its leading numbers among all in the net; 0 if it has none above zero. Throws Error
/// if a tuple is malformed.
[[nodiscard]] std::vector<std::uint32_t> priority_classes(const Net& flat);

}  // namespace pnsim::net
