// A name is letters, digits, _ and ', or anything in braces, where {, } and \ have a backslash before them.
#include "formats/tina/scanner.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "support/words.hpp"

namespace pnsim::formats {
namespace {

constexpr std::string_view blanks = " \t\n";

bool is_in_name(char letter) {
    const auto byte = static_cast<unsigned char>(letter);
    return byte >= 0x80 || std::isalnum(byte) != 0 || letter == '_' || letter == '\'';
}

}  // namespace

std::string_view TinaScanner::take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    line_of_last_word_ = line_ += static_cast<int>(std::ranges::count(taken, '\n'));
    return taken;
}

void TinaScanner::skip_blanks() {
    const int last = line_of_last_word_;
    for (take(rest_.find_first_not_of(blanks)); rest_.starts_with('#'); take(rest_.find_first_not_of(blanks)))
        take(rest_.find('\n'));
    line_of_last_word_ = last;
}

bool TinaScanner::at_end() {
    skip_blanks();
    return rest_.empty();
}

bool TinaScanner::at_end_of_line() const {
    const std::size_t next = rest_.find_first_not_of(" \t");
    return line_ > line_of_last_word_ || next == std::string_view::npos || rest_[next] == '\n' || rest_[next] == '#';
}

SourcePosition TinaScanner::position() { return source_.at_line(at_end() ? line_of_last_word_ : line_); }

bool TinaScanner::accept(std::string_view sign) {
    if (at_end() || !rest_.starts_with(sign)) return false;
    take(sign.size());
    return true;
}

void TinaScanner::expect(std::string_view sign, const std::string& hint) {
    if (!accept(sign)) fail(quote(sign), hint);
}

std::string_view TinaScanner::next_word() {
    skip_blanks();
    return {rest_.begin(), std::ranges::find_if_not(rest_, is_in_name)};
}

bool TinaScanner::sees_name() { return !next_word().empty() || rest_.starts_with('{'); }

std::string TinaScanner::name(const std::string& what) {
    if (!sees_name()) fail(what, "Put a name in braces unless it is made of letters, digits, _ and '");
    if (!rest_.starts_with('{')) return std::string(take(next_word().size()));
    std::string text;
    for (std::size_t at = 1; at < rest_.size(); ++at) {
        if (rest_[at] == '}') {
            take(at + 1);
            return text;
        }
        if (rest_[at] == '\\' && at + 1 < rest_.size() && std::string_view("{}\\").find(rest_[at + 1]) < 3) ++at;
        text += rest_[at];
    }
    throw Error(position(), "a brace is never closed", "End the name with }");
}

std::string TinaScanner::field(const std::string& what) {
    if (at_end()) fail(what);
    return rest_.starts_with('{') ? name(what) : std::string(take(rest_.find_first_of(blanks)));
}

Tokens TinaScanner::count(const std::string& what) {
    constexpr std::string_view suffixes = "KMGTPE";
    const std::string_view word = next_word();
    Tokens value = 0;
    const auto [end, fault] = std::from_chars(word.data(), word.data() + word.size(), value);
    const std::string_view suffix(end, word.data() + word.size());
    if (fault == std::errc::invalid_argument || suffix.size() > 1 || suffixes.find(suffix) == std::string_view::npos ||
        rest_.substr(word.size()).starts_with('.'))
        fail(what, "Write a whole number, such as 2 or 4K");
    bool overflows = fault != std::errc{};
    for (std::size_t power = suffix.empty() ? 0 : suffixes.find(suffix) + 1; power > 0; --power)
        overflows = overflows || __builtin_mul_overflow(value, 1000, &value);
    if (overflows) throw Error(position(), quote(word) + " overflows 64 bits", "Use a smaller number");
    take(word.size());
    return value;
}

double TinaScanner::number(const std::string& what) {
    skip_blanks();
    const std::string_view digits = rest_.substr(0, rest_.find_first_not_of("0123456789+-.eE"));
    const std::optional<double> value = as_number(digits);
    if (!value || (digits.size() < rest_.size() && is_in_name(rest_[digits.size()]))) fail(what, "Write a number");
    take(digits.size());
    return *value;
}

double TinaScanner::time(const std::string& what) {
    if (!at_end() && rest_.starts_with('-')) fail(what, "A time is 0 or more");
    return number(what);
}

void TinaScanner::fail(const std::string& expected, const std::string& hint) {
    const std::string found =
        at_end() ? "the file ends" : quote(rest_.substr(0, rest_.find_first_of(blanks))) + " stands";
    throw Error(position(), found + " where " + expected + " should be", hint);
}

}  // namespace pnsim::formats
