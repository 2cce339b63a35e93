// Finds the commands and options that match a partly typed word.
#include "completion.hpp"

#include <algorithm>

namespace pnsim::cli {

std::string completions(const std::vector<Command>& commands, std::vector<std::string> words) {
    const std::string begun = words.back();
    words.pop_back();
    std::erase(words, "--json");
    std::string lines;
    const auto offer = [&](const std::string& word, const std::string& help) {
        if (word.starts_with(begun)) lines += word + "\t" + help + "\n";
    };
    std::string typed;
    for (const std::string& word : words) typed += word + " ";
    if (begun.starts_with('-')) {
        const auto named =
            std::ranges::find_if(commands, [&](const Command& one) { return typed.starts_with(one.name + " "); });
        for (const Option& option : (named == commands.end() ? commands.front() : *named).options) {
            offer(option.name, option.help);
        }
        offer("--help", "Show the options");
        return lines;
    }
    for (const Command& command : commands) {
        if (command.name.starts_with(typed) && command.name.find(' ', typed.size()) == std::string::npos) {
            offer(command.name.substr(typed.size()), command.help);
        }
    }
    if (typed.empty()) offer("fsm", "Work on Mealy and Moore machines");
    return lines;
}

}  // namespace pnsim::cli
