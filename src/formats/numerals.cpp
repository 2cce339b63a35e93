#include "formats/numerals.hpp"

#include <algorithm>
#include <array>

#include "support/words.hpp"

namespace pnsim::formats {
namespace {

constexpr std::string_view decimal_digits = "0123456789";
/// The marks between thousands are a comma, a point, four kinds of blank and two kinds of apostrophe.
constexpr std::array<std::string_view, 8> group_marks{",", ".", " ", "\u00a0", "\u202f", "\u2009", "'", "\u2019"};

std::string_view take_digits(std::string_view& text) {
    const std::string_view digits = text.substr(0, text.find_first_not_of(decimal_digits));
    text.remove_prefix(digits.size());
    return digits;
}

/// The number without marks between its groups, if it is well formed with that mark for decimals. The last group has
/// three digits; those before it may have two, as in India.
std::optional<std::string> read_numeral(std::string_view text, char decimal_mark) {
    std::string plain(text.substr(0, text.starts_with('-') || text.starts_with('+') ? 1 : 0));
    text.remove_prefix(plain.size());
    std::string_view group = take_digits(text);
    plain += group;
    const auto* const mark =
        std::ranges::find_if(group_marks, [&](std::string_view one) { return text.starts_with(one); });
    if (mark != group_marks.end() && mark->front() != decimal_mark) {
        if (group.empty() || group.size() > 3 || group.front() == '0') return std::nullopt;
        while (text.starts_with(*mark)) {
            text.remove_prefix(mark->size());
            group = take_digits(text);
            plain += group;
            const bool is_indian = group.size() == 2 && *mark == "," && text.starts_with(',');
            if (group.size() != 3 && !is_indian) return std::nullopt;
        }
        if (!text.empty() && text.front() != decimal_mark) return std::nullopt;
    }
    if (text.starts_with(decimal_mark)) {
        text.remove_prefix(1);
        if (decimal_mark == ',' && (group.empty() || !starts_with_digit(text))) return std::nullopt;
        plain += '.';
    } else if (text.starts_with('.')) {
        return std::nullopt;
    }
    plain += text;
    return as_number(plain) ? std::optional(plain) : std::nullopt;
}

[[noreturn]] void refuse_as_ambiguous(std::string_view number, const SourcePosition& position) {
    if (number.find(',') != std::string_view::npos) {
        throw Error(position, "the comma in " + quote(number) + " could mark decimals or thousands",
                    "Write decimals with a point, and thousands without a mark");
    }
    throw Error(position, "the point in " + quote(number) + " could mark decimals or thousands",
                "Write thousands without a mark, or add a 0 to the decimals");
}

/// `[0,5, 1,5]` would be read as four entries. A comma between digits is in doubt if the file has decimal commas, or if
/// another comma in the same row has a blank after it.
void refuse_decimal_commas_in_table(std::string_view cell, const SourcePosition& position, const NumberStyle& style) {
    if (!cell.starts_with('[') || cell.find('.') != std::string_view::npos) return;
    bool joins_digits = false;
    bool has_blank = false;
    for (std::size_t at = 1; at + 1 < cell.size(); ++at) {
        if (cell[at] == '[' || cell[at] == '(') joins_digits = has_blank = false;
        if (cell[at] != ',' || !is_digit(cell[at - 1])) continue;
        joins_digits = joins_digits || is_digit(cell[at + 1]);
        has_blank = has_blank || cell[at + 1] == ' ';
        if (joins_digits && (has_blank || style.saw_decimal_comma())) {
            throw Error(position, "a comma in " + quote(cell) + " could mark decimals or part two entries",
                        "Write decimals with a point, and a blank after each comma between entries");
        }
    }
}

}  // namespace

bool is_numeral(std::string_view text) { return as_number(text) || read_numeral(text, '.') || read_numeral(text, ','); }

Quantity split_quantity(std::string_view text) {
    const std::size_t last_digit = text.find_last_of(decimal_digits);
    if (last_digit == std::string_view::npos) return {{}, text};
    const std::size_t end = last_digit + (text.substr(last_digit + 1) == "." ? 2 : 1);
    return {text.substr(0, end), trimmed(text.substr(end))};
}

void NumberStyle::learn_from(std::string_view cell) {
    if (cell.find(',') == std::string_view::npos) {
        // Without a comma, only points between thousands could be news once a decimal point has been seen.
        const std::size_t point = cell.find('.');
        if (point == std::string_view::npos || (saw_decimal_point_ && point == cell.rfind('.'))) return;
    }
    const std::string_view numeral = split_quantity(cell).numeral;
    const bool fits_point = read_numeral(numeral, '.').has_value();
    const bool fits_comma = read_numeral(numeral, ',').has_value();
    saw_decimal_point_ = saw_decimal_point_ || (fits_point && !fits_comma);
    saw_decimal_comma_ = saw_decimal_comma_ || (fits_comma && !fits_point);
}

std::optional<std::string> NumberStyle::plain(std::string_view text, const SourcePosition& position) const {
    auto with_point = read_numeral(text, '.');
    auto with_comma = read_numeral(text, ',');
    if (!with_point || !with_comma || with_point == with_comma) return with_point ? with_point : with_comma;
    if (saw_decimal_point_ != saw_decimal_comma_) return saw_decimal_point_ ? with_point : with_comma;
    if (text.find(',') != std::string_view::npos || points_may_group_ || saw_decimal_comma_)
        refuse_as_ambiguous(text, position);
    return with_point;
}

std::optional<double> NumberStyle::value_of(std::string_view text, const SourcePosition& position) const {
    // Where a point can only mark decimals, most numbers need no rewriting.
    if (!saw_decimal_comma_ && (saw_decimal_point_ || !points_may_group_)) {
        if (const std::optional<double> number = as_number(text)) return number;
    }
    const std::optional<std::string> rewritten = plain(text, position);
    return rewritten ? as_number(*rewritten) : std::nullopt;
}

// Inside an expression a comma also parts arguments, so it is decimal only in a number that follows an = directly, or
// that stands outside all brackets.
std::string with_decimal_points(std::string_view cell, const SourcePosition& position, const NumberStyle& style) {
    std::string text(cell);
    if (cell.find_first_not_of(decimal_digits) == std::string_view::npos) return text;
    if (auto number = style.plain(cell, position)) return std::move(*number);
    refuse_decimal_commas_in_table(cell, position, style);
    int open = 0;
    for (std::size_t at = 1; at + 1 < text.size(); ++at) {
        open += static_cast<int>(text[at - 1] == '(' || text[at - 1] == '[') -
                static_cast<int>(text[at - 1] == ')' || text[at - 1] == ']');
        if (text[at] != ',' || !is_digit(text[at - 1]) || !is_digit(text[at + 1])) continue;
        const std::size_t start = text.find_last_not_of(decimal_digits, at - 1) + 1;
        const std::string_view before = trimmed(std::string_view(text).substr(0, start));
        const bool is_named =
            before.ends_with('=') && before.find_last_of("<>=!", before.size() - 2) != before.size() - 2;
        if (open > 0 && !is_named) continue;
        const std::size_t end = std::min(text.size(), text.find_first_not_of(decimal_digits, at + 1));
        if (end - at == 4 && at - start <= 3 && text[start] != '0')
            refuse_as_ambiguous(text.substr(start, end - start), position);
        text[at] = '.';
    }
    return text;
}

}  // namespace pnsim::formats
