// The options of the commands that search a net's markings or its structure.
#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>

#include "command.hpp"

namespace pnsim::cli {
namespace {

/// Parses "500M", "1.5 GB", "2GiB" or a number of bytes.
std::uint64_t parse_size(const std::string& option, const std::string& text) {
    double number = 0;
    const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), number);
    std::string unit;
    for (const char c : std::string_view(end)) {
        if (c != ' ') unit += static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
    }
    if (unit.ends_with('B')) unit.pop_back();
    const bool binary = unit.size() == 2 && unit.back() == 'I';
    if (binary) unit.pop_back();
    const std::size_t power = unit.empty() ? 0 : std::string_view("KMGT").find(unit) + 1;
    if (fault != std::errc{} || !(number > 0) || unit.size() > 1 || (power == 0 && !unit.empty())) {
        throw Error(SourcePosition::in(option), "'" + text + "' is not an amount of memory",
                    "Write one such as 500M or 2G");
    }
    return static_cast<std::uint64_t>(std::min(0x1p63, number * std::pow(binary ? 1024 : 1000, power)));
}

}  // namespace

SearchLimits search_limits(const Arguments& arguments) {
    constexpr std::uint64_t max_threads = 64;
    SearchLimits limits;
    limits.most_states = arguments.count("--max-states").value_or(limits.most_states);
    if (limits.most_states == 0) throw Error(SourcePosition::in("--max-states"), "it is 0", "Allow at least one state");
    if (const auto text = arguments.text("--max-memory")) limits.most_bytes = parse_size("--max-memory", *text);
    limits.threads = static_cast<unsigned>(std::min(arguments.count("--threads").value_or(0), max_threads));
    return limits;
}

std::vector<Option> with_search_limits(std::vector<Option> own) {
    own.insert(own.end(), {
                              {"--max-states", "N", "Stop at this many states"},
                              {"--max-memory", "SIZE", "Stop at this much: 500M, 2G (three quarters of the machine's)"},
                              {"--threads", "N", "Use this many (all cores); the answers stay the same"},
                          });
    return own;
}

Option work_limit_option() { return {"--max-work", "N", "Stop each search after this many steps (1e9)"}; }

std::optional<std::uint64_t> work_limit(const Arguments& arguments) {
    return arguments.count(work_limit_option().name);
}

}  // namespace pnsim::cli
