// Reads columns of moments from a table: timestamps, times of day, or plain numbers.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/data_file.hpp"
#include "formats/table.hpp"
#include "formats/timestamp.hpp"

namespace pnsim::formats {

/// Where some columns are in a sheet.
struct ColumnLayout {
    std::optional<std::size_t> header;  ///< the row of the headings
    std::vector<std::size_t> columns;

    [[nodiscard]] std::size_t first_row() const { return header ? *header + 1 : 0; }
};

/// Finds the first row that has all the headings. Throws Error if there is none.
[[nodiscard]] ColumnLayout layout_of(const Sheet& sheet, std::span<const std::string> headings);

/// What the user has said about a file's moments.
struct MomentOptions {
    std::optional<DataUnit> unit;  ///< of plain numbers, and the one to which timestamps are converted
    DateOrder order = DateOrder::unknown;
    ReadingHints hints;
};

/// Parses "dmy", "mdy", "ymd" or "". Throws Error for anything else.
[[nodiscard]] DateOrder date_order_called(std::string_view name, const SourcePosition& position);

struct Moments {
    /// The values of each column, row by row. An empty cell gives NaN.
    std::vector<std::vector<double>> columns;
    std::vector<int> lines;
    std::optional<DataUnit> unit;
    /// They were read from a clock or a calendar. They then count from the midnight before the first.
    bool are_clock_times = false;
    Notes notes;
};

/// The columns are those of events that follow each other within a row. Titles, repeated headings, totals and footnotes
/// are left out. Throws Error for any other cell that is no moment, and for dates that could be read in two ways.
[[nodiscard]] Moments read_moments(const Sheet& sheet, const ColumnLayout& layout, const MomentOptions& options);

}  // namespace pnsim::formats
