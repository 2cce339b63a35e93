#pragma once

#include <string>
#include <string_view>

#include "report/grid.hpp"

namespace pnsim::report {

/// A user's words as the content of an HTML or SVG element. They never go into an attribute.
[[nodiscard]] std::string escaped(std::string_view text);

/// The tag may have attributes.
[[nodiscard]] std::string element(std::string_view tag, std::string_view markup);

[[nodiscard]] std::string as_html(const Grid& grid);

}  // namespace pnsim::report
