// Guesses the delimiter of a table. Every reader of tables uses this.
#pragma once

#include <cstdint>
#include <string_view>

namespace pnsim::formats {

/// How many columns a kind of table can have. In a single column, a comma between digits is part of the number.
enum class Columns : std::uint8_t { one_or_more, several };

/// What `delimiter_of` gives for a single column. Decoded text never holds it.
constexpr char no_delimiter = '\0';

/// A semicolon, a tab, a comma or `no_delimiter`.
[[nodiscard]] char delimiter_of(std::string_view text, Columns columns);

}  // namespace pnsim::formats
