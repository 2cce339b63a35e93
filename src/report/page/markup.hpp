// Escapes text and builds elements and tables for HTML and SVG.
#pragma once

#include <string>
#include <string_view>

#include "report/grid.hpp"

namespace pnsim::report {

/// Escapes a user's text for the content of an element. The result is not safe inside an attribute.
[[nodiscard]] std::string escaped(std::string_view text);

/// Wraps the markup in an element. `tag` may include attributes, as in "td class=n".
[[nodiscard]] std::string element(std::string_view tag, std::string_view markup);

[[nodiscard]] std::string as_html(const Grid& grid);

}  // namespace pnsim::report
