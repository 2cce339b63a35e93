// Writes the man page from the table of commands.
#pragma once

#include <string>
#include <vector>

#include "command.hpp"

namespace pnsim::cli {

[[nodiscard]] std::string man_page(const std::vector<Command>& commands);

}  // namespace pnsim::cli
