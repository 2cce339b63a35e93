// What the structure of a net proves about its behaviour.
#pragma once

#include <span>

#include "net/structure/ordinary_arcs.hpp"
#include "pnsim/analysis/structure.hpp"

namespace pnsim::statespace {

/// The features by which the net departs from the plain firing rule, when any enabled timed transition may be next.
[[nodiscard]] std::vector<std::string> departures_from_plain_rule(const net::CoreNet& net);

/// Fills in the conclusions from the rest of `found`. `empty_siphon` has the places that can never get a token.
void draw_conclusions(const net::OrdinaryArcs& arcs, std::span<const net::PlaceId> empty_siphon, Structure& found);

/// A minimal siphon that holds no marked trap and that some transition takes from, or null.
[[nodiscard]] const Structure::PlaceSet* siphon_without_marked_trap(const net::OrdinaryArcs& arcs,
                                                                    const Structure& found);

/// Whether the minimal traps are wanted. No theorem needs them.
enum class Traps : bool { skipped, listed };

/// Analyses a compiled net, whose behaviour the features in `voided_by` may change.
[[nodiscard]] Structure structure_of(const net::CoreNet& net, const net::OrdinaryArcs& arcs,
                                     std::vector<std::string> voided_by, Traps traps, const StructureOptions& options);

}  // namespace pnsim::statespace
