// Cells as spreadsheets and people save them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pnsim/model/error.hpp"

namespace pnsim::formats {

struct Row {
    std::vector<std::string> cells;  ///< trimmed, and without the empty ones at the end
    SourcePosition position;
    bool after_a_gap = false;  ///< it is the first, or an empty row came before it

    /// Empty beyond the last.
    [[nodiscard]] std::string_view operator[](std::size_t column) const {
        return column < cells.size() ? std::string_view(cells[column]) : "";
    }
};

/// The rows that are not empty. Cells that a comma inside brackets has split, as in uniform(min=1, max=2), are one.
[[nodiscard]] std::vector<Row> read_rows(const std::string& text, char delimiter, const SourcePosition& source);

/// Whether `read_rows` would take some of these cells for one, if commas part them.
[[nodiscard]] bool would_be_joined(std::vector<std::string> cells);

/// The cell with a point for each decimal comma. Throws Error for 1,000, which could be one or a thousand.
[[nodiscard]] std::string with_decimal_points(std::string_view cell, const SourcePosition& position);

}  // namespace pnsim::formats
