// Picks the states for a picture.
#pragma once

#include <cstddef>

#include "statespace/coverability/unbounded.hpp"

namespace pnsim::statespace {

/// The `most` states nearest the start, and those of the witness that matters most if it has no more than that again.
[[nodiscard]] StateGraph graph_near_start(const Explorer& explorer, const Reachability& found, std::size_t most);

[[nodiscard]] StateGraph graph_of(const CompiledNet& net, const Coverability& cover, std::size_t most);

}  // namespace pnsim::statespace
