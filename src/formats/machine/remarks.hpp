// Handles the columns and rows of remarks that people add to a machine's table.
#pragma once

#include <string_view>

#include "formats/machine/axis.hpp"

namespace pnsim::formats {

/// Whether the cell is "Remarks", "Note:", "Comments (optional)" or the like.
[[nodiscard]] bool is_heading_of_remarks(std::string_view cell);

/// Takes the columns and rows with such a heading out of the grids, with a note, unless they are used as a state or
/// an input is.
void drop_remarks(Layout& layout);

/// Adds a note on states and inputs without moves, since they may be empty remarks under an unrecognised heading.
void note_empty_lines(const Axis& states, Machine& machine);

}  // namespace pnsim::formats
