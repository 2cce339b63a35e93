// What pnsim needs to know of Unicode, from utf8proc. All text is UTF-8.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace pnsim {

/// The character that stands for a byte that is not valid UTF-8.
constexpr char32_t replacement_character = 0xfffd;

[[nodiscard]] bool is_ascii(std::string_view text);

/// Takes the first character off the text, which must not be empty.
char32_t take_character(std::string_view& text);
void append_character(std::string& text, char32_t character);

/// Whether the character could control a terminal, end a line, or reorder the text around it.
[[nodiscard]] bool is_control(char32_t character);

/// The columns that the text fills on a terminal: two for a Chinese character, and none for a combining accent.
[[nodiscard]] std::size_t display_width(std::string_view text);

/// The compatibility decomposition (NFKD) without invisible characters: ｐ₁ becomes p1, and é an e and an accent.
[[nodiscard]] std::string decomposed(std::string_view text);
/// Like `decomposed`, but also folds letter case in every alphabet.
[[nodiscard]] std::string case_folded(std::string_view text);

}  // namespace pnsim
