// Repairs drawings in which several nodes have the same position.
#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "pnsim/model/net.hpp"

namespace pnsim::graphviz {

/// Moves apart the few nodes that a drawing has at one point, as WoPeD has the branches of an operator. Each lies
/// towards its own neighbours, so that its arcs need not cross. `arcs` holds the indices of each source and target.
[[nodiscard]] std::vector<Point> spread_coincident(const std::vector<Point>& points,
                                                   std::span<const std::pair<std::size_t, std::size_t>> arcs);

}  // namespace pnsim::graphviz
