// Finds δ and λ where a textbook prints them as two tables, one below or beside the other, under headings in words.
#pragma once

#include <optional>
#include <vector>

#include "formats/machine/grid.hpp"

namespace pnsim::formats {

/// Where the two tables begin, as rows and columns of the sheet.
struct TwoTables {
    std::size_t next_header = 0;
    std::size_t output_header = 0;
    std::optional<std::size_t> output_column;  ///< if they stand side by side
    std::vector<std::size_t> captions;         ///< the rows that only name the tables
};

/// Nothing unless a table of next states has no outputs of its own, and another is headed λ, "Output" or the like.
/// Blocks that have the keywords `next` or `connections` are left to `layout_of`.
[[nodiscard]] std::optional<TwoTables> two_tables_in(const Sheet& sheet);

/// The column of the labels of the table with that header, whose corner may be empty.
[[nodiscard]] std::size_t margin_below(const Sheet& sheet, std::size_t header);

/// Cuts the columns of the outputs off a grid that holds both tables, and returns them.
[[nodiscard]] Grid split_off_outputs(Grid& both, const TwoTables& tables);

}  // namespace pnsim::formats
