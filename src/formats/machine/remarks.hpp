// Columns and rows that people add to a machine's table for their own words.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/machine/axis.hpp"

namespace pnsim::formats {

/// "Remarks", "Note:", "Comments (optional)" and the like.
[[nodiscard]] bool is_heading_of_remarks(std::string_view cell);

/// Takes the columns and rows with such a heading out of the grids, with a note, unless they are used as a state or
/// an input is.
void drop_remarks(Layout& layout);

/// Under any other heading, remarks that were never filled in look like a state or an input without moves.
void note_empty_lines(const Axis& states, Machine& machine);

}  // namespace pnsim::formats
