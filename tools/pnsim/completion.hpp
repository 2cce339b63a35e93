#pragma once

#include <string>
#include <vector>

#include "command.hpp"

namespace pnsim::cli {

/// For the scripts in tools/completion: the commands or options that begin like the last of the `words`, a line for
/// each, with a tab and its help. The first command stands in where the words name none.
[[nodiscard]] std::string completions(const std::vector<Command>& commands, std::vector<std::string> words);

}  // namespace pnsim::cli
