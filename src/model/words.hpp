// Small pieces of text handling that readers and messages share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pnsim {

[[nodiscard]] std::string_view trimmed(std::string_view text);

[[nodiscard]] std::string lower_case(std::string_view text);

/// Whether the byte of UTF-8 is not the first of its character.
[[nodiscard]] constexpr bool is_inside_character(char byte) {
    return (static_cast<unsigned char>(byte) & 0xc0U) == 0x80U;
}

/// At each `mark` that has no backslash before it, into at most so many parts.
[[nodiscard]] std::vector<std::string_view> split_unescaped(std::string_view text, std::string_view mark,
                                                            std::size_t most = SIZE_MAX);

/// Nothing unless the whole text, but for blanks around it, is one finite number.
[[nodiscard]] std::optional<double> as_number(std::string_view text);
/// The shortest text that reads back as the same number.
[[nodiscard]] std::string number_text(double number);

/// The text with each control character replaced by a blank, so that it cannot steer a terminal.
[[nodiscard]] std::string printable(std::string_view text);

/// A user's text for a message: in quotes, printable, and cut if it is long.
[[nodiscard]] std::string quote(std::string_view text);

/// One cell of a CSV file. One that a spreadsheet would run as a formula gets an apostrophe before it.
[[nodiscard]] std::string csv_cell(std::string_view text);

/// "a, b and c", cut after a dozen.
[[nodiscard]] std::string listed(const std::vector<std::string>& words, std::string_view last = "and");

/// The known word that this one is most likely a slip for, if any is near.
[[nodiscard]] std::optional<std::string> nearest(std::string_view word, const std::vector<std::string>& known);

/// The mend for an unknown word: the nearest known one, else a list of them. `plural` says what they are.
[[nodiscard]] std::string suggest(std::string_view word, const std::vector<std::string>& known,
                                  std::string_view plural);

}  // namespace pnsim
