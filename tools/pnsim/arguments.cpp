// Parses the values of options: counts, fractions, times and assignments.
#include <charconv>
#include <cmath>
#include <system_error>

#include "command.hpp"
#include "pnsim/net/constants.hpp"

namespace pnsim::cli {
namespace {

template <class Number>
std::optional<Number> whole_text_as(std::string_view text) {
    Number number{};
    const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (fault != std::errc{} || end != text.data() + text.size()) return std::nullopt;
    return number;
}

}  // namespace

const std::vector<std::string>& Arguments::all(const std::string& option) const {
    static const std::vector<std::string> nothing;
    const auto found = options.find(option);
    return found == options.end() ? nothing : found->second;
}

std::optional<std::string> Arguments::text(const std::string& option) const {
    return has(option) ? std::optional(all(option).back()) : std::nullopt;
}

std::uint64_t parse_count(const std::string& option, const std::string& text) {
    if (const auto count = whole_text_as<std::uint64_t>(text)) return *count;
    if (text.size() > 4 && text.find('.') == text.size() - 4 && text.ends_with("000")) {
        throw Error(SourcePosition::in(option), "the point in '" + text + "' could mark decimals or thousands",
                    "Write the number without it");
    }
    const double number = whole_text_as<double>(text).value_or(-1);
    if (number >= 0 && number < 0x1p63 && number == std::floor(number)) return static_cast<std::uint64_t>(number);
    throw Error(SourcePosition::in(option), "'" + text + "' is not a whole number, 0 or more",
                "Write one such as 20 or 1e6");
}

std::optional<std::uint64_t> Arguments::count(const std::string& option) const {
    return has(option) ? std::optional(parse_count(option, all(option).back())) : std::nullopt;
}

std::optional<double> Arguments::fraction(const std::string& option) const {
    if (!has(option)) return std::nullopt;
    const std::string& given = all(option).back();
    const bool percent = given.ends_with('%');
    const auto number = whole_text_as<double>(std::string_view(given).substr(0, given.size() - (percent ? 1 : 0)));
    if (!number)
        throw Error(SourcePosition::in(option), "'" + given + "' is not a number",
                    "Write one such as 0.05 or 5%, with a decimal point");
    return percent ? *number / 100 : *number;
}

std::optional<double> Arguments::time(const std::string& option, const Net& net) const {
    if (!has(option)) return std::nullopt;
    return Constants(net).value_of(Expression(all(option).back(), SourcePosition::in(option), "the time"));
}

std::pair<std::string, std::string> split_assignment(const std::string& option, const std::string& text,
                                                     const std::string& example) {
    const std::size_t equals = text.find('=');
    const std::size_t first = text.find_first_not_of(' ');
    if (equals == std::string::npos || first == equals) {
        throw Error(SourcePosition::in(option), "'" + text + "' is not NAME=VALUE",
                    "Write, for example, " + option + " " + example);
    }
    return {text.substr(first, text.find_last_not_of(' ', equals - 1) + 1 - first), text.substr(equals + 1)};
}

}  // namespace pnsim::cli
