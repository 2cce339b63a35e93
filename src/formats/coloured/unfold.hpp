// Unfolds a symmetric net: a place gets a copy for each colour, and a transition one for each binding.
#pragma once

#include <optional>
#include <vector>

#include "formats/coloured/colour_term.hpp"

namespace pnsim::formats::coloured {

/// The most places, transitions and arcs, in all, that a coloured net may unfold to.
constexpr std::int64_t largest_unfolding = 5'000'000;

/// What a symmetric net adds to its graph. The lists follow the places, transitions and arcs of that graph.
struct Colouring {
    std::vector<Variable> variables;
    Sort dot;
    std::vector<Sort> sorts;
    std::vector<std::optional<ColourTerm>> markings;
    std::vector<std::optional<ColourTerm>> conditions;
    std::vector<std::optional<ColourTerm>> inscriptions;
};

/// Replaces the nodes and arcs by their copies, which keep their settings. Throws Error if there would be too many.
void unfold(Net& net, const Colouring& colouring);

}  // namespace pnsim::formats::coloured
