#include "formats/machine/two_tables.hpp"

#include <algorithm>

#include "formats/machine/acceptor_table.hpp"
#include "formats/readers.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

/// Word::next or Word::output if the cell is a heading of that table, such as δ(z, x) or "Table 2: outputs".
Word table_named_in(std::string_view cell) {
    if (cell.size() < 2 || cell.size() > 100 || cell.starts_with('\'') || marks_in(cell).is_start) return Word::none;
    const std::string text = lower_case(cell);
    const auto has_any = [&](std::initializer_list<std::string_view> words) {
        return std::ranges::any_of(words, [&](std::string_view word) { return text.find(word) != std::string::npos; });
    };
    const bool names_next = has_any({"δ", "Δ", "delta", "next", "transition"}) || text == "ns";
    const bool names_output = has_any({"λ", "Λ", "lambda", "output"}) || text == "ω" || text.starts_with("ω(");
    return names_next == names_output ? Word::none : (names_next ? Word::next : Word::output);
}

class TwoTableFinder {
public:
    explicit TwoTableFinder(const Sheet& sheet) : sheet_(sheet) {}

    [[nodiscard]] std::optional<TwoTables> find() const {
        std::size_t header = 0;
        while (header + 1 < sheet_.size() && (is_caption(header) || is_setting(header))) ++header;
        if (header + 1 >= sheet_.size() || is_word_of_blocks(corner_of(header))) return std::nullopt;
        // Most tables have their outputs in their cells, and may be too large to search.
        if (sheet_.cell(header + 1, margin_below(sheet_, header) + 1).find('/') != std::string_view::npos)
            return std::nullopt;
        for (std::size_t row = 0; row < sheet_.size(); ++row) {
            const Word word = word_in(first_cell(row));
            if ((word == Word::next || word == Word::connections) && !is_caption(row)) return std::nullopt;
        }
        const std::optional<TwoTables> found = one_below_the_other(header);
        return found ? found : side_by_side(header);
    }

private:
    [[nodiscard]] std::string_view first_cell(std::size_t row) const { return sheet_.cell(row, sheet_.indent(row)); }
    [[nodiscard]] std::string_view corner_of(std::size_t header) const {
        return sheet_.cell(header, margin_below(sheet_, header));
    }

    [[nodiscard]] bool is_caption(std::size_t row) const {
        if (sheet_.line(row).width > sheet_.indent(row) + 1 || row + 1 == sheet_.size()) return false;
        return sheet_.indent(row) <= margin_below(sheet_, row + 1);
    }

    [[nodiscard]] bool is_setting(std::size_t row) const {
        const std::string_view cell = first_cell(row);
        return word_in(trimmed(cell.substr(0, cell.find_first_of(setting_marks)))) >= Word::kind &&
               !hangs(sheet_, row + 1);
    }

    /// Whether the first move below the header leads to a state that the header or a label names, and has no output.
    [[nodiscard]] bool holds_next_states(std::size_t header, std::size_t end_column) const {
        if (header + 1 >= sheet_.size() || sheet_.indent(header + 1) != margin_below(sheet_, header)) return false;
        const std::size_t margin = margin_below(sheet_, header);
        if (hangs(sheet_, header + 2) && sheet_.indent(header) == margin) return false;  // a Moore machine's outputs
        for (std::size_t row = header + 1; row < sheet_.size(); ++row) {
            for (std::size_t c = margin + 1; c < std::min<std::size_t>(end_column, sheet_.line(row).width); ++c) {
                if (!is_blank(sheet_.cell(row, c))) return is_state(sheet_.cell(row, c), header, margin);
            }
        }
        return false;
    }

    [[nodiscard]] bool is_state(std::string_view cell, std::size_t header, std::size_t margin) const {
        const auto is_named_by = [&](std::string_view name) { return name_in(marks_in(name).name) == name_in(cell); };
        for (std::size_t c = margin + 1; c < sheet_.line(header).width; ++c) {
            if (is_named_by(sheet_.cell(header, c))) return true;
        }
        for (std::size_t row = header + 1; row < sheet_.size(); ++row) {
            if (is_named_by(sheet_.cell(row, margin))) return true;
        }
        return false;
    }

    /// The row that heads the other table. One that stands apart goes before one that may be an input's.
    [[nodiscard]] std::optional<std::size_t> heading_after(std::size_t header, Word wanted) const {
        std::optional<std::size_t> found;
        for (std::size_t row = header + 1; row < sheet_.size(); ++row) {
            if (table_named_in(first_cell(row)) != wanted || is_setting(row)) continue;
            if (is_caption(row) || sheet_.line(row).after_a_gap) return row;
            if (!found) found = row;
        }
        return found;
    }

    [[nodiscard]] std::optional<TwoTables> one_below_the_other(std::size_t header) const {
        const bool has_caption = header > 0 && is_caption(header - 1);
        const Word own = table_named_in(corner_of(header));
        const bool outputs_come_first = own == Word::output || (own == Word::none && has_caption &&
                                                                table_named_in(first_cell(header - 1)) == Word::output);
        const std::optional<std::size_t> heading =
            heading_after(header, outputs_come_first ? Word::next : Word::output);
        if (!heading) return std::nullopt;
        TwoTables tables{header, *heading};
        if (is_caption(*heading)) tables.captions.push_back(tables.output_header++);
        if (outputs_come_first) std::swap(tables.next_header, tables.output_header);
        return holds_next_states(tables.next_header, SIZE_MAX) ? std::optional(tables) : std::nullopt;
    }

    /// The inputs are in the row of the two headings, or in the row below it.
    [[nodiscard]] std::optional<TwoTables> side_by_side(std::size_t top) const {
        TwoTables tables{top, top};
        const std::size_t margin = margin_below(sheet_, std::min(top + 1, sheet_.size() - 1));
        bool names_next = false;
        for (std::size_t c = margin; c < sheet_.line(top).width && !tables.output_column; ++c) {
            const Word word = table_named_in(sheet_.cell(top, c));
            if (word == Word::output && c > margin + 1) tables.output_column = c;
            names_next = names_next || (word == Word::next && (c > margin || sheet_.cell(top, c + 1).empty()));
        }
        if (!tables.output_column) return std::nullopt;
        if (names_next && !holds_next_states(top, *tables.output_column)) {
            tables.captions.push_back(tables.next_header++);
            if (sheet_.line(top + 1).width > *tables.output_column) ++tables.output_header;
        }
        return holds_next_states(tables.next_header, *tables.output_column) ? std::optional(tables) : std::nullopt;
    }

    const Sheet& sheet_;
};

}  // namespace

std::optional<TwoTables> two_tables_in(const Sheet& sheet) { return TwoTableFinder(sheet).find(); }

std::size_t margin_below(const Sheet& sheet, std::size_t header) {
    return std::min(sheet.indent(header), sheet.indent(std::min(header + 1, sheet.size() - 1)));
}

Grid split_off_outputs(Grid& both, const TwoTables& tables) {
    const Sheet& sheet = *both.sheet;
    const std::size_t column = tables.output_column.value();
    Grid outputs{&sheet, both.margin, tables.output_header, both.rows};
    // The second table may have labels of its own, or share those of the first.
    const bool has_labels =
        sheet.line(outputs.header).width > column + 1 && std::ranges::all_of(both.rows, [&](std::uint32_t row) {
            return sheet.cell(row, column) == marks_in(sheet.cell(row, both.margin)).name;
        });
    if (has_labels) outputs.margin = column;
    for (std::size_t c = outputs.margin + 1; c < column; ++c) outputs.skipped.push_back(c);
    both.end = column;
    while (both.end > both.margin + 1 && sheet.cell(both.header, both.end - 1).empty()) --both.end;
    return outputs;
}

}  // namespace pnsim::formats
