// Picks the states for a picture.
#pragma once

#include <cstddef>

#include "statespace/coverability/unbounded.hpp"

namespace pnsim::statespace {

/// Returns the `max_states` states nearest the initial marking. It adds the path of the most important witness, if that
/// has no more than `max_states` firings.
[[nodiscard]] StateGraph graph_near_start(const ListedSpace& space, const Reachability& found, std::size_t max_states);

/// Returns the first `max_states` nodes of a coverability graph.
[[nodiscard]] StateGraph graph_of(const CoreNet& net, const Coverability& cover, std::size_t max_states);

}  // namespace pnsim::statespace
