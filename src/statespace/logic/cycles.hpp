// What the arcs of a net say about the cycles of its reachability graph.
#pragma once

#include <vector>

#include "statespace/logic/state_space.hpp"

namespace pnsim::statespace {

/// For each transition, whether its effects leave open that it lies on a cycle. `fired` says which can fire at all.
[[nodiscard]] std::vector<bool> may_lie_on_cycles(const CoreNet& net, std::vector<bool> fired);

}  // namespace pnsim::statespace
