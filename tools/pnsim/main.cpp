// Parses the command line, calls the command, and turns errors into exit codes.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <new>

#include "command.hpp"
#include "marking_commands.hpp"

namespace pnsim::cli {
namespace {

/// `pnsim MODEL`, with no command.
Exit do_the_natural_thing(const Arguments& arguments) {
    const Net net = load_model(arguments);
    if (is_timed(net) || arguments.has("--firings") || arguments.has("--stop-after") || arguments.has("--stop-when")) {
        return run(net, arguments);
    }
    const Exit exit = reach(net, arguments);
    print_notes(
        {"The net has no delays, so it has no queueing statistics. Add some in the file, or as in --set "
         "'TRANSITION.delay=exponential(rate=1)'."});
    return exit;
}

void declare(CLI::App& app, const Command& command, Arguments& arguments) {
    app.footer("Example: " + command.example);
    app.add_option("MODEL", arguments.operands, "A model file")->expected(1)->allow_extra_args(false)->type_name("");
    for (const Option& option : command.options) {
        std::vector<std::string>& values = arguments.options[option.name];
        if (option.value.empty()) {
            app.add_flag_callback(
                option.name, [&values] { values.emplace_back(); }, option.help);
        } else {
            app.add_option(option.name, values, option.help)
                ->type_name(option.value)
                ->expected(1)
                ->allow_extra_args(false)
                ->multi_option_policy(option.repeats ? CLI::MultiOptionPolicy::TakeAll
                                                     : CLI::MultiOptionPolicy::TakeLast);
        }
    }
}

Command command_for(std::vector<std::string>& words) {
    std::vector<Command> commands = basic_commands();
    commands.insert(commands.end(), {reach_command(), invariants_command(), draw_command(), play_command()});
    const auto first = std::ranges::find_if(words, [](const std::string& word) { return word != "--json"; });
    const auto named = first == words.end() ? commands.end() : std::ranges::find(commands, *first, &Command::name);
    if (named != commands.end()) {
        words.erase(first);
        return *named;
    }
    std::string help =
        "Simulates and analyses Petri nets.\n\n"
        "  pnsim MODEL             Run a timed net; explore an untimed one\n";
    for (const Command& command : commands) {
        help += "  pnsim " + command.name + " MODEL" +
                std::string(12 - std::min<std::size_t>(11, command.name.size()), ' ') + command.help + "\n";
    }
    return {.help = help,
            .example = "pnsim pnml/service-cycle.pnml",
            .options = commands.front().options,
            .execute = do_the_natural_thing};
}

Exit execute(std::vector<std::string> words) {
    if (words.empty()) words.emplace_back("--help");
    const Command command = command_for(words);
    const std::string program = command.name.empty() ? "pnsim" : "pnsim " + command.name;
    CLI::App app(command.help, program);
    app.set_version_flag("--version", "pnsim " PNSIM_VERSION);
    Arguments arguments;
    declare(app, command, arguments);
    try {
        std::ranges::reverse(words);  // CLI11 takes them from the back
        app.parse(words);
    } catch (const CLI::Success& request) {
        return static_cast<Exit>(app.exit(request));
    } catch (const CLI::ParseError& error) {
        throw Error({}, error.what(), "See " + program + " --help");
    }
    return command.execute(arguments);
}

int refuse(const char* message) {
    std::ignore = std::fprintf(stderr, "pnsim: %s\n", message);  // NOLINT(*-vararg): it cannot throw or allocate
    return static_cast<int>(Exit::bad_input);
}

}  // namespace
}  // namespace pnsim::cli

int main(int argc, char** argv) {
    try {
        return static_cast<int>(pnsim::cli::execute({argv + 1, argv + argc}));
    } catch (const std::bad_alloc&) {
        pnsim::cli::refuse("out of memory. Set a limit, or give the growing places a capacity.");
        return static_cast<int>(pnsim::cli::Exit::partial);
    } catch (const std::exception& error) {
        return pnsim::cli::refuse(error.what());
    }
}
