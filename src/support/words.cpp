// Trims, splits, quotes and lists text, and finds the nearest spelling of a word.

#include "support/words.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numeric>
#include <utility>

#include "pnsim/support/escape.hpp"
#include "support/look_alikes.hpp"
#include "support/unicode.hpp"

namespace pnsim {
namespace {

constexpr std::size_t longest_quote = 80;
constexpr std::size_t longest_list = 12;

std::u32string lower_case_characters(std::string_view text) {
    const std::string lower = lower_case(text);
    std::u32string characters;
    for (std::string_view rest = lower; !rest.empty();) characters += take_character(rest);
    return characters;
}

/// The restricted Damerau-Levenshtein distance, in which swapping two neighbouring characters is one edit.
std::size_t distance(std::u32string_view a, std::u32string_view b) {
    std::vector<std::size_t> older(b.size() + 1);
    std::vector<std::size_t> old(b.size() + 1);
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (std::size_t i = 1; i <= a.size(); ++i) {
        std::swap(older, old);
        std::swap(old, row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
            const bool swapped = i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1];
            if (swapped) row[j] = std::min(row[j], older[j - 2] + 1);
        }
    }
    return row.back();
}

}  // namespace

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    const std::size_t first = text.find_first_not_of(blanks);
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) {
        if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    }
    return lower;
}

std::vector<std::string_view> split_unescaped(std::string_view text, std::string_view mark, std::size_t most) {
    std::vector<std::string_view> parts;
    for (std::size_t at = 0; at < text.size() && parts.size() + 1 < most;) {
        if (!text.substr(at).starts_with(mark)) {
            at += text[at] == '\\' ? 2 : 1;
            continue;
        }
        parts.push_back(text.substr(0, at));
        text.remove_prefix(std::exchange(at, 0) + mark.size());
    }
    parts.push_back(text);
    return parts;
}

std::optional<double> as_number(std::string_view text) {
    text = trimmed(text);
    if (text.starts_with('+')) text.remove_prefix(1);
    double number = 0;
    const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (fault != std::errc{} || end != text.data() + text.size() || !std::isfinite(number)) return std::nullopt;
    return number;
}

std::string number_text(double number) {
    std::array<char, 32> digits{};
    const bool whole = std::abs(number) < 1e15 && number == std::floor(number);
    const auto format = whole ? std::chars_format::fixed : std::chars_format::general;
    return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), number, format).ptr};
}

std::string printable(std::string_view text) {
    if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) return std::string(text);
    std::string clean;
    while (!text.empty()) {
        const char32_t character = take_character(text);
        append_character(clean, is_control(character) ? U' ' : character);
    }
    return clean;
}

std::string quote(std::string_view text) {
    if (text.size() <= longest_quote) return "'" + printable(text) + "'";
    std::size_t end = longest_quote;
    while (end > 0 && is_inside_character(text[end])) --end;
    return "'" + printable(text.substr(0, end)) + "...'";
}

std::string in_quotes(std::string_view text) {
    std::string quoted = "\"";
    for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
    return quoted + '"';
}

std::string csv_cell(std::string_view text) {
    std::string cell(text);
    if (!cell.empty() && std::string_view("=+-@\t\r'").find(cell.front()) != std::string_view::npos)
        cell.insert(0, "'");
    if (cell.find_first_of(",;\"\r\n\t") == std::string::npos) return cell;
    return in_quotes(cell);
}

std::string listed(const std::vector<std::string>& words, std::string_view last) {
    const std::size_t shown = std::min(words.size(), longest_list);
    std::string text;
    for (std::size_t i = 0; i < shown; ++i) {
        if (i > 0) text += i + 1 == words.size() ? " " + std::string(last) + " " : ", ";
        text += printable(words[i]);
    }
    if (shown < words.size()) text += " and " + std::to_string(words.size() - shown) + " more";
    return text;
}

std::optional<std::string> nearest(std::string_view word, const std::vector<std::string>& known) {
    const std::u32string wanted = lower_case_characters(word.substr(0, longest_quote));
    std::optional<std::string> found;
    std::size_t least = std::max<std::size_t>(1, (wanted.size() + 1) / 3) + 1;
    for (const std::string& candidate : known) {
        const auto length = static_cast<std::size_t>(std::ranges::count(candidate, false, is_inside_character));
        if (length >= wanted.size() + least) continue;
        if (const std::size_t edits = distance(wanted, lower_case_characters(candidate)); edits < least) {
            least = edits;
            found = candidate;
        }
    }
    return found;
}

std::string suggest(std::string_view word, const std::vector<std::string>& known, std::string_view plural) {
    if (known.empty()) return "There are no " + std::string(plural);
    for (const std::string& twin : known) {
        if (look_alike_in_print(word, twin)) return "It differs from " + quote(twin) + " " + how_it_differs(word, twin);
    }
    if (const auto near = nearest(word, known)) return "Did you mean " + quote(*near) + "?";
    return "The " + std::string(plural) + " are " + listed(known);
}

}  // namespace pnsim
