// Cuts a table into blocks, each named by its corner cell.
#pragma once

#include <string>
#include <vector>

#include "formats/table.hpp"

namespace pnsim::formats {

/// A header and the rows under it.
struct Block {
    std::string kind;  ///< the corner cell, in lower case
    Row header;        ///< the header and the rows begin at the corner's column
    std::vector<Row> rows;
};

/// Rows above the first block are a title. Throws Error if there is no block.
[[nodiscard]] std::vector<Block> blocks_of(const Sheet& sheet);

/// A cell that is a name, without the apostrophe that keeps a spreadsheet from running it.
[[nodiscard]] std::string name_in_cell(std::string_view cell);

}  // namespace pnsim::formats
