// Finds the blocks of a machine in a sheet.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/table.hpp"
#include "pnsim/model/machine.hpp"

namespace pnsim::formats {

/// The keywords that may begin a row.
enum class Word : std::uint8_t { none, next, output, connections, kind, start, input_bits };

[[nodiscard]] Word word_in(std::string_view cell);

/// The characters that may separate a setting from its value inside one cell.
constexpr std::string_view setting_marks = ",;\t:=";

/// Whether the cell says that there is no move, or no output.
[[nodiscard]] inline bool is_blank(std::string_view cell) {
    return cell.empty() || cell == "-" || cell == "–" || cell == "—";
}

/// The name in a cell, without the blanks around it or a leading apostrophe that escapes it.
[[nodiscard]] std::string_view name_in(std::string_view cell);

/// A cell that is written next/output, or else next,output or (next, output), in two. Without either mark it is whole.
struct Halves {
    std::string_view next;
    std::optional<std::string_view> output;
};
[[nodiscard]] Halves halves_of(std::string_view cell);

/// The name in the first half of such a cell.
[[nodiscard]] std::string_view next_state_in(std::string_view cell);

/// Whether one of the row's first moves leads to a state that the header lists, or that a row from here on is for.
[[nodiscard]] bool follows_states(const Sheet& sheet, std::size_t row, std::size_t header);

/// Whether the row begins one column left of the row above, as below an empty corner.
[[nodiscard]] bool hangs(const Sheet& sheet, std::size_t row);

/// A rectangular block of a sheet: a header, and rows that each have a label. Column 0 is the one after the labels.
struct Grid {
    const Sheet* sheet = nullptr;
    std::size_t margin = 0;  ///< the column of the labels
    std::size_t header = 0;
    std::vector<std::uint32_t> rows;
    std::vector<std::size_t> skipped;  ///< the sheet's columns that are left out, in ascending order
    std::size_t end = SIZE_MAX;        ///< the sheet's first column that belongs to another table
    std::string_view with_arrow;       ///< the heading that has the start's arrow before its name, if one has

    [[nodiscard]] std::size_t columns() const {
        const std::size_t width = std::min<std::size_t>(end, sheet->line(header).width);
        return width - margin - 1 - (std::ranges::lower_bound(skipped, width) - skipped.begin());
    }
    [[nodiscard]] std::size_t in_sheet(std::size_t column) const {
        std::size_t at = margin + 1 + column;
        for (const std::size_t other : skipped) at += other <= at ? 1 : 0;
        return at;
    }
    [[nodiscard]] std::string_view heading(std::size_t column) const { return sheet->cell(header, in_sheet(column)); }
    [[nodiscard]] std::string_view label(std::size_t row) const { return sheet->cell(rows[row], margin); }
    [[nodiscard]] std::string_view cell(std::size_t row, std::size_t column) const {
        return sheet->cell(rows[row], in_sheet(column));
    }

    [[nodiscard]] SourcePosition corner() const { return sheet->position(header, margin); }
    [[nodiscard]] SourcePosition heading_position(std::size_t column) const {
        return sheet->position(header, in_sheet(column));
    }
    [[nodiscard]] SourcePosition label_position(std::size_t row) const { return sheet->position(rows[row], margin); }
    [[nodiscard]] SourcePosition position(std::size_t row, std::size_t column) const {
        return sheet->position(rows[row], in_sheet(column));
    }
};

/// The blocks and settings that were found in the sheet of a machine.
struct Layout {
    /// The value of a one-line setting, and where it was written.
    struct Line {
        std::string_view value;
        SourcePosition position;
    };

    std::optional<Grid> next;  ///< the next states, or the semicolon table, which has the outputs too
    std::optional<Grid> output;
    std::optional<Grid> connections;
    /// A row with an output for each column of `next`. It is the first row of the semicolon table, or a block that has
    /// only a header.
    std::optional<Grid> own_outputs;
    std::optional<Line> kind, start, input_bits;
    std::vector<std::size_t> titles;  ///< the rows of two cells above the machine
    bool has_corner_words = false;
    Notes notes;
};

/// Finds the blocks. Throws Error, with the possible layouts as a hint, unless there is `next` or `connections`.
[[nodiscard]] Layout layout_of(const Sheet& sheet);

}  // namespace pnsim::formats
