// Proves a net unbounded in time. A pump of the untimed net does not, and neither does a larger marking alone.
#pragma once

#include <optional>
#include <vector>

#include "statespace/timed/class_graph.hpp"

namespace pnsim::statespace::timed {

/// Looks for firings that can repeat for ever in time and add tokens to one of the `sought` places. It tries the ends
/// of the shortest paths to some of the classes from `first` on, for about `effort` steps.
[[nodiscard]] std::optional<Pump> find_pump_in_time(const ClassGraph& graph, StateId first,
                                                    const std::vector<bool>& sought, std::uint64_t effort);

}  // namespace pnsim::statespace::timed
