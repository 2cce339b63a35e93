// Makes untrusted text safe to print.

#pragma once

#include <string>
#include <string_view>

namespace pnsim {

/// The text made safe to show on a terminal. Each control character other than a line feed or a tab is written as in
/// JSON, such as \u009b, so JSON keeps its meaning. So is each character that overrides the direction of writing, and a
/// byte that is not UTF-8 becomes \ufffd.
[[nodiscard]] std::string escape_controls(std::string_view text);

/// The text in quotes, with each quote inside it doubled.
[[nodiscard]] std::string in_quotes(std::string_view text);

}  // namespace pnsim
