// Shell completion, which the scripts in tools/completion ask the program for.
#pragma once

#include <string>
#include <vector>

#include "command.hpp"

namespace pnsim::cli {

/// Lists the commands or options that begin with the last of `words`. Each line has a name, a tab and its help. If the
/// words name no command, the first command is assumed.
[[nodiscard]] std::string completions(const std::vector<Command>& commands, std::vector<std::string> words);

}  // namespace pnsim::cli
