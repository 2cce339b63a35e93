// Guesses the delimiter of a table by a majority vote of its lines. Names and remarks may hold any of the three
// delimiters, but hardly on every line.
#include <algorithm>
#include <string>
#include <vector>

#include "formats/data_units.hpp"
#include "formats/numerals.hpp"
#include "formats/table.hpp"
#include "formats/text.hpp"
#include "support/unicode.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

constexpr std::size_t max_voting_lines = 200;
constexpr std::size_t max_voting_letters = 1U << 14U;

/// Returns the beginnings of the first lines that hold more than delimiters. Quoted text is reduced to one quote mark.
std::vector<std::string> voting_lines(std::string_view text) {
    std::vector<std::string> lines;
    bool quoted = false;
    while (!text.empty() && lines.size() < max_voting_lines) {
        const std::string_view line = take_line(text).substr(0, max_voting_letters);
        std::string bare;
        bool may_open = true;
        for (const char c : line) {
            if (!quoted) bare += c;
            if (c == '"') quoted = !quoted && may_open;
            if (c != ' ') may_open = c == ',' || c == ';' || c == '\t' || c == '"';
        }
        quoted = quoted && line.size() < max_voting_letters;
        if (bare.find_first_not_of(",;\t ") != std::string::npos) lines.push_back(std::move(bare));
    }
    return lines;
}

bool has(std::string_view line, char mark) { return line.find(mark) != std::string_view::npos; }

/// Whether the line has a comma outside every number, and for which `counts` holds of the text after it.
template <class Counts>
bool has_comma_outside_numbers(std::string_view line, const Counts& counts) {
    for (std::size_t at = line.find(','); at != std::string_view::npos; at = line.find(',', at + 1)) {
        const bool is_between_digits = at > 0 && is_digit(line[at - 1]) && starts_with_digit(line.substr(at + 1));
        if (!is_between_digits && counts(line.substr(at + 1))) return true;
    }
    return false;
}

bool votes_for_comma(std::string_view line) {
    if (!has(line, ';') && !has(trimmed(line), '\t')) return has(line, ',');
    return has_comma_outside_numbers(line, [](std::string_view) { return true; });
}

/// Tabs that indent a line, trail it, or follow another delimiter are only blanks.
bool has_tab_between_cells(std::string_view line) {
    line = trimmed(line);
    for (std::size_t at = line.find('\t'); at != std::string_view::npos; at = line.find('\t', at + 1)) {
        if (!has(",;\t", line[line.find_last_not_of(' ', at - 1)])) return true;
    }
    return false;
}

/// Whether all commas are those of numbers, as in 1,5 and 1,300.25, or of the prose above them.
bool is_one_column(const std::vector<std::string>& lines) {
    const auto is_quantity = [](const std::string& line) { return is_numeral(split_quantity(trimmed(line)).numeral); };
    const auto data = std::ranges::find_if(lines, is_quantity);
    if (data == lines.end()) return false;
    const auto has_comma = [](const std::string& line) { return has(line, ','); };
    if (std::any_of(data, lines.end(), [&](const std::string& line) {
            return has_comma(line) && (!is_quantity(line) || has(split_quantity(line).unit, ','));
        }))
        return false;
    const auto is_header = [](const std::string& line) {
        return has_comma_outside_numbers(line, [](std::string_view after) { return !after.starts_with(' '); });
    };
    if (std::any_of(lines.begin(), data, is_header)) return false;
    if (!std::all_of(data, lines.end(), has_comma)) return true;
    if (data != lines.begin()) {
        // In "gap, s" the comma sets off a unit. In "id, seconds" it parts two headings.
        const std::string_view heading = *(data - 1);
        const std::string_view last_word = trimmed(heading.substr(heading.find(',') + 1));
        return !has(heading, ',') || (display_width(last_word) <= 3 && unit_in_cell(last_word));
    }
    return std::ranges::none_of(lines, [](const std::string& line) { return has(line, '.'); });
}

}  // namespace

char delimiter_of(std::string_view text, Columns columns) {
    const std::vector<std::string> lines = voting_lines(text);
    const auto lines_with = [&](char mark) {
        return std::ranges::count_if(lines, [&](const std::string& line) { return has(line, mark); });
    };
    const auto semicolons = lines_with(';');
    const auto commas = std::ranges::count_if(lines, votes_for_comma);
    const auto tabs = std::ranges::any_of(lines, has_tab_between_cells) || commas == 0 ? lines_with('\t') : 0;
    if (semicolons > 0 && semicolons >= std::max(tabs, commas)) return ';';
    if (tabs > 0 && tabs >= commas) return '\t';
    return columns == Columns::one_or_more && is_one_column(lines) ? no_delimiter : ',';
}

}  // namespace pnsim::formats
