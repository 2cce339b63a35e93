// Reads the terms of a symmetric net from their <structure>, and checks their sorts.
#pragma once

#include "formats/coloured/declarations.hpp"

namespace pnsim::formats::coloured {

/// Reads a marking or an inscription, which is a colour or a multiset of that sort. Throws Error for any other term.
[[nodiscard]] ColourTerm read_multiset(const Element& label, const Sort& sort, Declarations& declarations);
/// Reads the condition of a transition.
[[nodiscard]] ColourTerm read_condition(const Element& label, Declarations& declarations);

}  // namespace pnsim::formats::coloured
