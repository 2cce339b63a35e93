// Splits nodes into classes until each letter leads all members of a class into one class.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "automata/move_table.hpp"
#include "pnsim/results/machine.hpp"

namespace pnsim::automata {

// In all of these, the nodes of the class Partition::unreachable stay there, and no other node leads to them.

/// Parts the members of each class by their outputs, and by which moves they have.
[[nodiscard]] Partition split_by_outputs(const MoveTable& table, const Partition& partition);

/// Parts them by the classes that their moves lead to: one round of Moore's method.
[[nodiscard]] Partition split_by_successors(const MoveTable& table, const Partition& partition);

/// What those rounds end in, in O(k n log n). `order` has the other nodes; the nearer neighbours are in it, the faster.
[[nodiscard]] Partition coarsest_stable(const MoveTable& table, Partition partition,
                                        std::span<const std::uint32_t> order);

/// With the classes numbered in the order of their first members. No number may be `bound` or more.
[[nodiscard]] Partition renumbered(std::span<const std::uint32_t> class_of, std::size_t bound);

}  // namespace pnsim::automata
