#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <sstream>
#include <system_error>
#include <utility>

#include "command.hpp"

namespace pnsim::cli {

void print(const std::string& text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
        throw Error({}, "cannot write the answer: " + std::generic_category().message(errno));
    }
}

void print_notes(const std::vector<std::string>& notes) {
    constexpr std::size_t width = 100;
    for (const std::string& note : notes) {
        std::istringstream words(note);
        std::string line = "note:";
        for (std::string word; words >> word; line += " " + word) {
            if (line.size() + word.size() >= width) fmt::print(stderr, "{}\n", std::exchange(line, "     "));
        }
        fmt::print(stderr, "{}\n", line);
    }
}

}  // namespace pnsim::cli
