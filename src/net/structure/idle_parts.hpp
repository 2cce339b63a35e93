// The parts of a net that its arcs show to be idle. Leaving them out keeps the whole reachability graph.
#pragma once

#include <vector>

#include "net/semantics/core_net.hpp"

namespace pnsim::net {

/// What is marked here is proved. Other transitions may be dead too, and other places constant.
struct IdleParts {
    std::vector<bool> dead_transitions;
    std::vector<bool> constant_places;
};

[[nodiscard]] IdleParts idle_parts(const CoreNet& net);

}  // namespace pnsim::net
