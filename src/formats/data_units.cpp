#include "formats/data_units.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "formats/numerals.hpp"
#include "pnsim/model/expression.hpp"
#include "support/unicode.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

/// Returns the unit of time that a case-folded word names, if any.
std::optional<DataUnit> unit_called(std::string_view word) {
    static const std::map<std::string_view, std::string_view> other_names{
        {"secs", "s"},      {"sek", "s"},     {"sekunden", "s"},  {"secondes", "s"},  {"segundos", "s"},
        {"с", "s"},         {"сек", "s"},     {"секунды", "s"},   {"секунд", "s"},    {"秒", "s"},
        {"msec", "ms"},     {"millis", "ms"}, {"мс", "ms"},       {"μs", "us"},       {"usec", "us"},
        {"мкс", "us"},      {"mins", "min"},  {"minuten", "min"}, {"minutos", "min"}, {"мин", "min"},
        {"минуты", "min"},  {"минут", "min"}, {"хв", "min"},      {"分", "min"},      {"hr", "h"},
        {"hrs", "h"},       {"stunden", "h"}, {"heures", "h"},    {"horas", "h"},     {"ч", "h"},
        {"час", "h"},       {"часы", "h"},    {"сут", "d"},       {"mm:ss", "min"},   {"m:ss", "min"},
        {"min:sec", "min"}, {"min:s", "min"}, {"hh:mm", "h"},     {"h:mm", "h"},      {"h:min", "h"},
        {"hh:mm:ss", "h"},  {"h:mm:ss", "h"}};
    constexpr std::array<std::string_view, 7> of_unclear_length{"m", "month", "months", "year", "years", "yr", "yrs"};
    if (word.ends_with('.')) word.remove_suffix(1);
    const auto other = other_names.find(word);
    const auto seconds = seconds_in(other == other_names.end() ? word : other->second);
    if (!seconds && std::ranges::count(of_unclear_length, word) == 0) return std::nullopt;
    return DataUnit{std::string(word), seconds};
}

/// Recognises a rate such as "calls per hour", "1/h" or "calls/30 min". A multiple such as the last is given no length,
/// so it is never taken for another unit.
std::optional<DataUnit> rate_called(std::string_view words) {
    for (const std::string_view mark : {"/", "per ", "per_"}) {
        const std::size_t at = words.rfind(mark);
        if (at == std::string_view::npos) continue;
        const Quantity period = split_quantity(trimmed(words.substr(at + mark.size())));
        const auto unit = unit_called(period.unit);
        if (unit) return DataUnit{std::string(words), period.numeral.empty() ? unit->seconds : std::nullopt, true};
    }
    return std::nullopt;
}

/// If the text ends in brackets, returns the index at which they open, and otherwise npos.
std::size_t last_brackets(std::string_view text) {
    return text.ends_with(')') || text.ends_with(']') ? text.find_last_of("([") : std::string_view::npos;
}

/// Whether the last word of a heading must be a unit. "hour" and "second" also name other things, and one letter may
/// stand for anything.
bool is_surely_a_unit(std::string_view word, std::string_view before) {
    if (before.ends_with(',') || before.ends_with('/') || before == "in" || before.ends_with(" in")) return true;
    if (before.size() > 2 && is_digit(before.back())) return false;
    if (display_width(word) == 1) return before.size() > 2;
    return !word.ends_with("second") && word != "minute" && word != "hour" && word != "day" && word != "week" &&
           word != "month" && word != "year";
}

/// Separates the words of camel case, so that "gapMs" becomes "gap_Ms".
std::string with_words_apart(std::string_view heading) {
    std::string words;
    for (const char c : heading) {
        if (c >= 'A' && c <= 'Z' && !words.empty() && words.back() >= 'a' && words.back() <= 'z') words += '_';
        words += c;
    }
    return words;
}

}  // namespace

std::optional<DataUnit> unit_in_cell(std::string_view cell) {
    if (cell.empty()) return std::nullopt;
    const std::string folded = case_folded(cell);
    std::string_view words = trimmed(folded);
    if (last_brackets(words) == 0) words = trimmed(words.substr(1, words.size() - 2));
    if (words.starts_with("in ")) words.remove_prefix(3);
    const Quantity multiple = split_quantity(words);
    if (is_numeral(multiple.numeral) && unit_called(multiple.unit)) return DataUnit{std::string(words)};
    auto unit = unit_called(words);
    return unit ? unit : rate_called(words);
}

std::string symbol_of(std::optional<double> seconds) {
    for (const char* symbol : {"ns", "us", "ms", "s", "min", "h", "d", "wk"}) {
        if (seconds == seconds_in(symbol)) return symbol;
    }
    return "";
}

Heading split_heading(std::string_view heading) {
    const std::string folded = case_folded(with_words_apart(heading));
    const std::string_view words = trimmed(folded);
    const auto split_at = [&](std::size_t end, const std::optional<DataUnit>& unit) {
        const std::string_view name = words.substr(0, words.substr(0, end).find_last_not_of(" _,/") + 1);
        return Heading{std::string(unit && !name.empty() ? name : words), unit};
    };
    if (const std::size_t opening = last_brackets(words); opening != std::string_view::npos)
        return split_at(opening, unit_in_cell(words.substr(opening)));
    if (const auto rate = rate_called(words)) return split_at(0, rate);
    const std::size_t start = words.find_last_of(" _,") + 1;
    const std::string_view last_word = words.substr(start);
    if (is_surely_a_unit(last_word, trimmed(words.substr(0, start)))) {
        if (const auto unit = unit_called(last_word)) return split_at(start, unit);
    }
    // The unit may also come first, as in "minutes waited".
    const std::string_view first_word = words.substr(0, words.find_first_of(" _"));
    const bool is_plural = first_word.size() > 3 && first_word.ends_with('s');
    return split_at(0, is_plural ? unit_called(first_word) : std::nullopt);
}

std::optional<DataUnit> unit_in_title(std::string_view title) {
    const std::string folded = case_folded(title);
    const std::string_view words = trimmed(folded);
    if (const std::size_t opening = last_brackets(words); opening != std::string_view::npos)
        return unit_in_cell(words.substr(opening));
    for (const std::string_view lead : {" in ", "unit: ", "units: "}) {
        const std::size_t at = words.rfind(lead);
        if (at == std::string_view::npos) continue;
        const std::string_view rest = words.substr(at + lead.size());
        if (rest.ends_with('s') || lead != " in ") return unit_called(rest);
    }
    return std::nullopt;
}

}  // namespace pnsim::formats
