// Splits a line into the fields between its blanks, for the formats that have a line for each move.
#pragma once

#include <string>
#include <string_view>

namespace pnsim::formats {

/// Takes the first word off the line. It is empty if only blanks are left.
inline std::string_view take_word(std::string_view& line) {
    const auto is_space = [](char c) { return c == ' ' || c == '\t'; };
    std::size_t begin = 0;
    while (begin < line.size() && is_space(line[begin])) ++begin;
    std::size_t end = begin;
    while (end < line.size() && !is_space(line[end])) ++end;
    const std::string_view word(line.data() + begin, end - begin);
    line.remove_prefix(end);
    return word;
}

/// The text without the backslashes that quote its characters.
[[nodiscard]] inline std::string without_backslashes(std::string_view text) {
    std::string plain;
    for (std::size_t at = 0; at < text.size(); ++at)
        plain += text[text[at] == '\\' && at + 1 < text.size() ? ++at : at];
    return plain;
}

}  // namespace pnsim::formats
