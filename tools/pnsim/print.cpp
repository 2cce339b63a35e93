// Prints answers and notes with control characters escaped.
#include <fmt/format.h>

#include <cerrno>
#include <cstdio>
#include <sstream>
#include <system_error>
#include <utility>

#include "command.hpp"
#include "pnsim/support/escape.hpp"

namespace pnsim::cli {

void print(const std::string& text) {
    const std::string safe = escape_controls(text);
    if (std::fwrite(safe.data(), 1, safe.size(), stdout) != safe.size() || std::fflush(stdout) != 0) {
        throw Error({}, "cannot write the answer: " + std::generic_category().message(errno));
    }
}

TableOptions table_options(const Arguments& arguments) {
    TableOptions options{.spelling = with_flags};
    if (arguments.has("--all")) options.most_rows = SIZE_MAX;
    return options;
}

void print_notes(const Notes& notes) {
    constexpr std::size_t width = 100;
    for (const std::string& note : notes) {
        std::istringstream words(escape_controls(with_flags(note)));
        std::string line = "note:";
        for (std::string word; words >> word; line += " " + word) {
            if (line.size() + word.size() >= width) fmt::print(stderr, "{}\n", std::exchange(line, "     "));
        }
        fmt::print(stderr, "{}\n", line);
    }
}

}  // namespace pnsim::cli
