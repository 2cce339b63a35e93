// Merges places between which tokens move freely, so that the markings can be counted from a smaller net. The rules
// are those of Berthomieu, Le Botlan and Dal Zilio (SPIN 2018).
#pragma once

#include <vector>

#include "net/structure/idle_parts.hpp"

namespace pnsim::net {

/// A partition of the places. In the reduced net each block is one place that holds the sum of their tokens. A marking
/// of the net is reachable just if its sums are reachable in the reduced net, so x tokens in a block of k places stand
/// for C(x + k - 1, k - 1) markings. The graph is not kept.
struct Agglomeration {
    std::vector<PlaceId> head;  ///< for each place, the one that stands for its block
    /// For each place, whether it has a move: a transition that only takes one token from it to another place. Such a
    /// place is empty in a dead marking. Each block has at most one place without a move.
    std::vector<bool> has_move;
};

/// Merges nothing unless the arcs of each transition alone say when it fires, and there is no precedence.
[[nodiscard]] Agglomeration agglomerate(const CoreNet& net, const IdleParts& idle);

/// Whether the transition does nothing but take one token from one place to another, whenever there is one.
[[nodiscard]] bool is_move(const Transition& transition);

}  // namespace pnsim::net
