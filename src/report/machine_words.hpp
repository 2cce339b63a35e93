#pragma once

#include <string>
#include <string_view>

#include "pnsim/model/machine.hpp"

namespace pnsim::report {

/// "Mealy machine", "Moore machine" or "Machine of the second kind".
[[nodiscard]] std::string title_of(const Machine& machine);

/// Printable, and a dash for no name.
[[nodiscard]] std::string shown(std::string_view name);

}  // namespace pnsim::report
