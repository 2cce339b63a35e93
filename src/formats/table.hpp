// Splits CSV and TSV text into cells, allowing for the ways in which spreadsheets and people save it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/numerals.hpp"
#include "pnsim/model/error.hpp"

namespace pnsim::formats {

/// How many columns a kind of table can have. In a single column, a comma between digits is part of the number.
enum class Columns : std::uint8_t { one_or_more, several };

/// What `delimiter_of` gives for a single column. Decoded text never holds it.
constexpr char no_delimiter = '\0';

/// Guesses the delimiter of a table, which is a semicolon, a tab, a comma or `no_delimiter`.
[[nodiscard]] char delimiter_of(std::string_view text, Columns columns);

/// The non-empty rows of a table, with all their cells in one buffer. A comma inside brackets, as in uniform(min=1,
/// max=2), does not split a cell.
class Sheet {
public:
    /// Where the cells of one row are in the buffer, and which line of the file it is.
    struct Line {
        std::uint32_t first = 0;    ///< the number of cells above it
        std::uint32_t width = 0;    ///< without the empty cells at its end
        std::uint32_t written = 0;  ///< with them
        int number = 0;
        bool after_a_gap = false;  ///< it is the first, or an empty row came before it
    };

    /// Guesses the delimiter and splits the text. Throws Error for a quote that is never closed.
    Sheet(std::string_view text, Columns columns, SourcePosition source);

    [[nodiscard]] char delimiter() const { return delimiter_; }
    [[nodiscard]] std::size_t size() const { return lines_.size(); }
    [[nodiscard]] const Line& line(std::size_t row) const { return lines_[row]; }
    /// The trimmed text of a cell. It is empty beyond the end of the row.
    [[nodiscard]] std::string_view cell(std::size_t row, std::size_t column) const {
        return column < lines_[row].width ? cell(lines_[row].first + column) : std::string_view();
    }
    /// The number of empty cells at the start of the row.
    [[nodiscard]] std::size_t indent(std::size_t row) const;
    [[nodiscard]] const SourcePosition& source() const { return source_; }
    /// The position of a cell. Its column counts cells, not characters.
    [[nodiscard]] SourcePosition position(std::size_t row, std::size_t column) const {
        return {source_.source, lines_[row].number, static_cast<int>(column) + 1};
    }

private:
    [[nodiscard]] std::string_view cell(std::size_t index) const {
        return {letters_.data() + bounds_[index], bounds_[index + 1] - bounds_[index]};
    }
    void add_cell(std::string_view raw);
    void end_row();

    SourcePosition source_;
    char delimiter_;
    std::string letters_;
    std::vector<std::uint32_t> bounds_{0};
    std::vector<Line> lines_;
    Line open_{.number = 1, .after_a_gap = true};
    int line_ends_ = 0;  ///< line breaks trimmed off the quoted cells of the present row
};

/// A row that owns its cells, for readers that edit rows.
struct Row {
    std::vector<std::string> cells;  ///< trimmed, and without the empty ones at the end
    SourcePosition position;
    bool after_a_gap = false;  ///< it is the first, or an empty row came before it
    std::size_t written = 0;   ///< the number of cells, with the empty ones at the end

    /// The text of a cell. It is empty beyond the end of the row.
    [[nodiscard]] std::string_view operator[](std::size_t column) const {
        return column < cells.size() ? std::string_view(cells[column]) : "";
    }
};

[[nodiscard]] Row row_of(const Sheet& sheet, std::size_t row);
/// A sheet's rows, each with cells of its own.
[[nodiscard]] std::vector<Row> rows_of(const Sheet& sheet);

/// The style of numbers for a single cell. A sheet with semicolons or decimal commas may have points between thousands.
[[nodiscard]] NumberStyle number_style_of(const Sheet& sheet);
/// Refines the sheet's `style` by the numbers in one column, which share a decimal mark.
[[nodiscard]] NumberStyle number_style_of(std::span<const Row> rows, std::size_t column, NumberStyle style);

/// Whether a Sheet would join some of these cells into one, if they were separated by commas.
[[nodiscard]] bool would_be_joined(std::vector<std::string> cells);

}  // namespace pnsim::formats
