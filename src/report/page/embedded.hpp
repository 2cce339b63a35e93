// The files beside this one, which the build puts into the library.
#pragma once

#include <string_view>

namespace pnsim::report {

[[nodiscard]] std::string_view page_style();
[[nodiscard]] std::string_view page_script();

}  // namespace pnsim::report
