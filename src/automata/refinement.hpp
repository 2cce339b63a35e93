// Splits nodes into classes until each letter leads all members of a class into one class.
#pragma once

#include <cstdint>
#include <span>

#include "automata/move_table.hpp"
#include "pnsim/results/machine.hpp"

namespace pnsim::automata {

// In all of these, the nodes of the class Partition::unreachable stay there, and no other node leads to them.

/// Splits each class by the outputs of its members, and by which moves they have.
[[nodiscard]] Partition split_by_outputs(const MoveTable& table, const Partition& partition);

/// Splits each class by the classes that its members' moves lead to. This is one round of Moore's algorithm.
[[nodiscard]] Partition split_by_successors(const MoveTable& table, const Partition& partition);

/// Returns the partition that those rounds end in, in O(k n log n) time for k letters and n nodes. `order` lists the
/// reachable nodes. The closer together it has the neighbours, the better the cache is used.
[[nodiscard]] Partition coarsest_stable(const MoveTable& table, Partition partition,
                                        std::span<const std::uint32_t> order);

/// Throws Error if that many states are too many for all the successive partitions together.
void check_size_of_steps(std::size_t states, const SourcePosition& position);

/// Returns the partition with its classes numbered in the order of their first members. The given numbers must be below
/// `bound`.
[[nodiscard]] Partition renumbered(std::span<const std::uint32_t> class_of, std::size_t bound);

}  // namespace pnsim::automata
