// Tells the forms of machines apart, and from nets.
#include <algorithm>
#include <array>

#include "formats/machine/forms.hpp"
#include "formats/machine/grid.hpp"
#include "formats/readers.hpp"
#include "model/words.hpp"

namespace pnsim::formats {
namespace {

/// The beginnings of the first lines that hold more than delimiters.
std::vector<std::string> first_lines(std::string_view text) {
    constexpr std::size_t most_lines = 32;
    constexpr std::size_t most_letters = 1U << 14U;
    std::vector<std::string> lines;
    while (!text.empty() && lines.size() < most_lines) {
        const std::string_view whole = take_line(text);
        if (whole.find_first_not_of(",;\t ") == std::string_view::npos) continue;
        lines.emplace_back(whole.substr(0, most_letters));
    }
    return lines;
}

bool has_outside_quotes(std::string_view line, char delimiter) {
    bool quoted = false;
    return std::ranges::any_of(line, [&](char c) {
        quoted = quoted != (c == '"');
        return c == delimiter && !quoted;
    });
}

/// Whether the row's moves name cells of the row above, whose corner is empty.
bool hangs_from_states(const Sheet& sheet, std::size_t row) {
    return row > 0 && row < sheet.size() && sheet.indent(row - 1) == sheet.indent(row) + 1 &&
           follows_states(sheet, row);
}

}  // namespace

std::string_view take_line(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    return line;
}

// Names may hold any of the three, but hardly on every line.
char machine_delimiter(std::string_view text) {
    const std::vector<std::string> lines = first_lines(text);
    return std::ranges::max(std::array{';', '\t', ','}, {}, [&](char delimiter) {
        return std::ranges::count_if(lines,
                                     [&](const std::string& line) { return has_outside_quotes(line, delimiter); });
    });
}

// Whichever comes first decides, since a place may be called `next`, and an input `reset`.
bool looks_like_machine_table(std::string_view text) {
    std::string head;
    for (const std::string& line : first_lines(text)) head += line + "\n";
    std::erase(head, '"');
    const Sheet sheet(head, machine_delimiter(text), {});
    bool may_be = false;
    for (std::size_t row = 0; row < sheet.size(); ++row) {
        if (hangs_from_states(sheet, row)) return true;
        const std::size_t margin = sheet.indent(row);
        const std::string_view corner = sheet.cell(row, margin);
        if (sheet.line(row).width == margin + 1) continue;
        if (const Word word = word_in(corner); word == Word::next || word == Word::connections) return true;
        if (is_word_of_blocks(corner) && !hangs_from_states(sheet, row + 1) && !hangs_from_states(sheet, row + 2))
            return false;
        // Cells that are not numbers, below a header: unless a net's block follows, it is a machine, if a broken one.
        const std::string_view cell = sheet.cell(row, sheet.line(row).width - 1);
        may_be = may_be ||
                 (row > 0 && !as_number(cell) && (sheet.indent(row - 1) == margin + 1 || follows_states(sheet, row)));
    }
    return may_be;
}

bool looks_like_kiss2(std::string_view text) {
    return std::ranges::any_of(first_lines(text), [](std::string_view line) {
        return trimmed(line).starts_with(".i ") || trimmed(line).starts_with(".i\t");
    });
}

bool looks_like_dot(std::string_view text) {
    return std::ranges::any_of(first_lines(text), [](std::string_view whole) {
        const std::string line = lower_case(trimmed(whole));
        return line.starts_with("digraph ") || line.starts_with("digraph{") || line.starts_with("strict digraph");
    });
}

}  // namespace pnsim::formats
