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

/// Splits the text at each `mark` that has no backslash before it, into at most `most` parts.
[[nodiscard]] std::vector<std::string_view> split_unescaped(std::string_view text, std::string_view mark,
                                                            std::size_t most = SIZE_MAX);

/// Parses the text as one finite number, which may have blanks around it. Returns nothing for any other text.
[[nodiscard]] std::optional<double> as_number(std::string_view text);
/// The shortest text that reads back as the same number.
[[nodiscard]] std::string number_text(double number);

/// The text with each control character replaced by a blank, so that it cannot steer a terminal.
[[nodiscard]] std::string printable(std::string_view text);

/// A user's text for a message: in quotes, printable, and cut if it is long.
[[nodiscard]] std::string quote(std::string_view text);

/// One cell of a CSV file. One that a spreadsheet would run as a formula gets an apostrophe before it.
[[nodiscard]] std::string csv_cell(std::string_view text);

/// Joins the words as "a, b and c". A long list is cut after a dozen.
[[nodiscard]] std::string listed(const std::vector<std::string>& words, std::string_view last = "and");

/// The known word that `word` is most likely a misspelling of, if any is near enough.
[[nodiscard]] std::optional<std::string> nearest(std::string_view word, const std::vector<std::string>& known);

/// The hint for an unknown word: the nearest known one, or else a list of them. `plural` says what they are.
[[nodiscard]] std::string suggest(std::string_view word, const std::vector<std::string>& known,
                                  std::string_view plural);

}  // namespace pnsim
