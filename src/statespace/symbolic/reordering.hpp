// Improves an order of the variables by trying it, where the structure of the net has not given a good one.
#pragma once

#include "statespace/symbolic/diagrams.hpp"

namespace pnsim::statespace::symbolic {

/// Returns an order under which the markings that an unfinished search has found take fewer edges, if about that many
/// steps find one. This is Rudell's sifting (ICCAD 1993), on a copy of the diagram.
[[nodiscard]] std::optional<LevelOrder> sifted(Diagrams& diagrams, std::uint64_t steps);

/// Whether the net has few levels and many tokens, so that the next function suits it.
[[nodiscard]] bool can_be_scaled_down(const Encoding& encoding, const LevelOrder& order);

/// With fewer tokens the whole search takes a moment, and the orders rank much as they do with many. This moves one
/// level at a time for as long as that makes such a search shorter, for about that many steps.
[[nodiscard]] LevelOrder tuned_on_fewer_tokens(const Encoding& encoding, LevelOrder order, std::uint64_t steps,
                                               Budget& budget);

}  // namespace pnsim::statespace::symbolic
