// Gives the text of page.css and replay.js, which the build embeds in the library.
#pragma once

#include <string_view>

namespace pnsim::report {

[[nodiscard]] std::string_view page_style();
[[nodiscard]] std::string_view page_script();

}  // namespace pnsim::report
