#pragma once

#include <filesystem>
#include <fstream>
#include <string>

namespace pnsim::test {

/// A page's commands as one script: its `sh` blocks, and the lines of other blocks that call the program.
inline std::string commands_in(const std::filesystem::path& page) {
    std::ifstream text(PNSIM_SOURCE_DIR / page);
    std::string script = "set -e\n";
    std::string fence;
    for (std::string line; std::getline(text, line);) {
        if (line.starts_with("```")) {
            fence = fence.empty() ? line : "";
        } else if (fence == "```sh" ? !line.starts_with("tools/setup") : fence == "```" && line.starts_with("pnsim ")) {
            script += line + "\n";
        }
    }
    return script;
}

}  // namespace pnsim::test
