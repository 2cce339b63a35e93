// Counts the markings and the edges of a diagram exactly, and finds the most tokens.
#pragma once

#include <span>

#include "statespace/symbolic/diagrams.hpp"

namespace pnsim::statespace::symbolic {

/// The dead markings among `reached`. Where places are merged, each tuple of it stands for one marking.
[[nodiscard]] Node dead_markings(Reached& reached);

/// The counts of the net itself, also where places are merged. `deadlocks` is a part of the dead markings.
[[nodiscard]] Reachability::Digits count_all(Reached& reached, Node deadlocks);

/// For each place of the net, the most tokens that it has in a reachable marking.
[[nodiscard]] Marking most_tokens(Reached& reached);

enum class End : bool { least, greatest };

struct ExtremeSum {
    __int128_t sum = 0;
    Node marking = empty_set;  ///< a set of one marking that has it
};

/// The least or the greatest sum of the tokens in the places, over a set that is not empty. Of places that are merged,
/// the list must have all or none.
[[nodiscard]] ExtremeSum extreme_sum(Diagrams& diagrams, Node set, std::span<const PlaceId> places, End end);

}  // namespace pnsim::statespace::symbolic
