// Tells the forms of machines apart, and from nets.
#include <algorithm>

#include "formats/machine/acceptor_table.hpp"
#include "formats/machine/forms.hpp"
#include "formats/machine/grid.hpp"
#include "formats/machine/two_tables.hpp"
#include "formats/readers.hpp"
#include "formats/text.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

constexpr std::size_t max_lines = 32;
constexpr std::size_t max_letters = 1U << 14U;

/// The beginnings of the first lines that hold more than delimiters.
std::vector<std::string_view> first_lines(std::string_view text) {
    std::vector<std::string_view> lines;
    while (!text.empty() && lines.size() < max_lines) {
        const std::string_view line = take_line(text);
        if (line.find_first_not_of(",;\t ") != std::string_view::npos) lines.push_back(line.substr(0, max_letters));
    }
    return lines;
}

}  // namespace

// Whichever comes first decides, since a place may be called `next`, and an input `reset`.
bool looks_like_machine(const Sheet& sheet) {
    if (looks_like_acceptor(sheet) || two_tables_in(sheet)) return true;
    std::optional<std::size_t> header;  // a row with an empty corner
    bool may_be = false;
    for (std::size_t row = 0; row < std::min(max_lines, sheet.size()); ++row) {
        if (hangs(sheet, row)) header = row - 1;
        if (header && follows_states(sheet, row, *header)) return true;
        const std::size_t margin = sheet.indent(row);
        const std::string_view corner = sheet.cell(row, margin);
        const std::string_view last = sheet.cell(row, sheet.line(row).width - 1);
        if (sheet.line(row).width == margin + 1) continue;
        if (const Word word = word_in(corner); word == Word::next || word == Word::connections) return true;
        const auto heads_inputs = [&](std::size_t below) {
            return hangs(sheet, below) &&
                   (!is_word_of_blocks(sheet.cell(below, sheet.indent(below))) || is_blank(sheet.cell(below, margin)) ||
                    follows_states(sheet, below, below - 1));
        };
        if (is_word_of_blocks(corner) && !is_blank(last) && !heads_inputs(row + 1) && !heads_inputs(row + 2))
            return false;
        // Cells that are not numbers, below a header: unless a net's block follows, it is a machine, if a broken one.
        may_be = may_be || (row > 0 && !as_number(last) && (header || follows_states(sheet, row, row - 1)));
    }
    return may_be;
}

bool looks_like_kiss2(std::string_view text) {
    return std::ranges::any_of(first_lines(text), [](std::string_view line) {
        return trimmed(line).starts_with(".i ") || trimmed(line).starts_with(".i\t");
    });
}

bool looks_like_mata(std::string_view text) {
    return std::ranges::any_of(first_lines(text), [](std::string_view line) {
        return trimmed(line).starts_with("@NFA") || trimmed(line).starts_with("@DFA");
    });
}

bool has_arrow_of_net(std::string_view text) {
    for (std::size_t at = text.find("->"); at != std::string_view::npos; at = text.find("->", at + 1)) {
        const std::size_t before = text.substr(0, at).find_last_not_of(" \t\"*");
        if (before != std::string_view::npos && std::string_view("\n,;").find(text[before]) == std::string_view::npos)
            return true;
    }
    return false;
}

bool looks_like_dot(std::string_view text) {
    return std::ranges::any_of(first_lines(text), [](std::string_view whole) {
        const std::string line = lower_case(trimmed(whole));
        return line.starts_with("digraph ") || line.starts_with("digraph{") || line.starts_with("strict digraph");
    });
}

}  // namespace pnsim::formats
