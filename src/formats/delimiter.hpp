// The one place that decides what parts the cells of a table.
#pragma once

#include <cstdint>
#include <string_view>

namespace pnsim::formats {

/// How many columns a kind of table can have. In a single one, a comma between digits belongs to the number.
enum class Columns : std::uint8_t { one_or_more, several };

/// What `delimiter_of` gives for a single column. Decoded text never holds it.
constexpr char no_delimiter = '\0';

/// A semicolon, a tab, a comma or `no_delimiter`.
[[nodiscard]] char delimiter_of(std::string_view text, Columns columns);

}  // namespace pnsim::formats
