// Parses the command line, calls the command, and turns errors into exit codes.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <new>

#include "command.hpp"
#include "completion.hpp"
#include "machine_commands.hpp"
#include "man_page.hpp"
#include "marking_commands.hpp"
#include "overwriting.hpp"
#include "pnsim/support/escape.hpp"

namespace pnsim::cli {
namespace {

Exit run_or_explore(const Net& net, const Arguments& arguments) {
    if (is_timed(net) || arguments.has("--firings") || arguments.has("--stop-after") || arguments.has("--stop-when")) {
        return run(net, arguments);
    }
    for (const char* file : {"--html", "--plot", "--csv", "--trace", "--customers"}) {
        if (!arguments.has(file)) continue;
        throw Error(SourcePosition::in(file), "the net has no delays, so there is no run to write about",
                    "Add some, as in --set 'TRANSITION.delay=exponential(rate=1)', or give --firings N");
    }
    const Exit exit = reach(net, arguments);
    print_notes(
        {"The net has no delays, so it has no queueing statistics. Add some in the file, or as in --set "
         "'TRANSITION.delay=exponential(rate=1)'."});
    return exit;
}

/// Handles `pnsim MODEL` with no command: it runs or explores a net, and describes a machine.
Exit do_the_natural_thing(const Arguments& arguments) {
    return with_model(
        arguments, [&](const Net& net) { return run_or_explore(net, arguments); },
        [&](const Machine& machine) { return info(machine, arguments); });
}

void declare(CLI::App& app, const Command& command, Arguments& arguments) {
    app.footer("Example: " + command.example);
    app.add_option(command.operand.name, arguments.operands, command.operand.help)
        ->expected(1)
        ->allow_extra_args(false)
        ->type_name("");
    // Operands are taken as extras. As an option's values, CLI11 would split [a,b] in two, and its error message would
    // list the words backwards.
    app.allow_extras();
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

void add_operands(const Command& command, const std::vector<std::string>& words, Arguments& arguments) {
    const bool takes_more = !command.more_operands.empty();
    const auto mark = std::ranges::find(words, "--");
    for (auto word = words.begin(); word != words.end(); ++word) {
        if (word < mark && word->starts_with(takes_more ? "--" : "-"))
            throw CLI::ParseError("there is no option '" + *word + "'", CLI::ExitCodes::ExtrasError);
        if (word != mark) arguments.operands.push_back(*word);
    }
    if (takes_more || arguments.operands.size() < 2) return;
    const bool is_for_a_command = command.name.empty() && !std::filesystem::exists(arguments.model());
    throw CLI::ParseError(is_for_a_command
                              ? "'" + arguments.model() + "' is neither a command nor a file"
                              : "'" + arguments.operands[1] + "' is one word too many; one with blanks needs quotes",
                          CLI::ExitCodes::ExtrasError);
}

auto first_word(std::vector<std::string>& words) {
    return std::ranges::find_if(words, [](const std::string& word) { return word != "--json"; });
}

std::string line_of_help(const Command& command, std::size_t width) {
    const std::string usage =
        command.name + " " + command.operand.name + (command.more_operands.empty() ? "" : " " + command.more_operands);
    return "  pnsim " + usage + std::string(width - std::min(width - 1, usage.size()), ' ') + command.help + "\n";
}

/// Finds the subcommand that the words after "fsm" name.
Command machine_command_for(std::vector<std::string>& words) {
    std::string help =
        "Runs, converts, minimises, compares and joins Mealy and Moore machines, and acceptors.\n"
        "A MODEL is a file, or a regular expression such as 're:(a|b)*abb'.\n\n";
    const auto first = first_word(words);
    for (const Command& command : machine_commands()) {
        help += line_of_help(command, 26);
        if (first == words.end() || command.name != "fsm " + *first) continue;
        words.erase(first);
        return command;
    }
    if (first != words.end() && *first != "--help" && *first != "-h")
        throw Error({}, "'" + *first + "' is not a command of pnsim fsm", "See pnsim fsm --help");
    words = {"--help"};
    return {.name = "fsm", .help = help, .example = "pnsim fsm run pnml/hysteresis.csv high normal low"};
}

/// The commands on nets. `run` comes first, because it is the default.
std::vector<Command> net_commands() {
    return {run_command(),        solve_command(),     sweep_command(),   fit_command(),
            queue_command(),      info_command(),      convert_command(), reach_command(),
            invariants_command(), structure_command(), draw_command(),    play_command()};
}

std::vector<Command> all_commands() {
    std::vector<Command> commands = net_commands();
    std::ranges::move(machine_commands(), std::back_inserter(commands));
    return commands;
}

Command command_for(std::vector<std::string>& words) {
    const std::vector<Command> commands = net_commands();
    const auto first = first_word(words);
    if (first != words.end() && *first == "fsm") {
        words.erase(first);
        return machine_command_for(words);
    }
    const auto named = first == words.end() ? commands.end() : std::ranges::find(commands, *first, &Command::name);
    if (named != commands.end()) {
        words.erase(first);
        return *named;
    }
    std::string help =
        "Simulates and analyses Petri nets and automata.\n\n"
        "  pnsim MODEL             Run a timed net; explore an untimed one; show a machine\n";
    for (const Command& command : commands) help += line_of_help(command, 18);
    help += "  pnsim fsm ...           Run, minimise, compare and join Mealy and Moore machines\n";
    return {.help = help,
            .example = "pnsim pnml/service-cycle.pnml",
            .options = commands.front().options,
            .execute = do_the_natural_thing};
}

Exit execute(std::vector<std::string> words) {
    if (words == std::vector<std::string>{"--man-page"}) {
        print(man_page(all_commands()));
        return Exit::answer;
    }
    if (words.size() > 1 && words.front() == "--complete") {
        print(completions(all_commands(), {words.begin() + 1, words.end()}));
        return Exit::answer;
    }
    if (words.empty() || (words.front() == "help" && !std::filesystem::is_regular_file("help"))) {
        if (!words.empty()) words.erase(words.begin());
        words.emplace_back("--help");
    }
    const Command command = command_for(words);
    const std::string program = command.name.empty() ? "pnsim" : "pnsim " + command.name;
    const std::string usage = command.more_operands.empty() ? "" : "\nAfter MODEL: " + command.more_operands;
    CLI::App app(command.help + usage, program);
    app.set_version_flag("--version", "pnsim " PNSIM_VERSION);
    Arguments arguments;
    declare(app, command, arguments);
    try {
        std::ranges::reverse(words);  // CLI11 takes them from the back
        app.parse(words);
        add_operands(command, app.remaining(), arguments);
    } catch (const CLI::Success& request) {
        return static_cast<Exit>(app.exit(request));
    } catch (const CLI::ParseError& error) {
        throw Error({}, error.what(), "See " + program + " --help");
    }
    keep_outputs_apart(arguments);
    return command.execute(arguments);
}

int throw_error(const char* message) {
    std::ignore = std::fprintf(stderr, "pnsim: %s\n", message);  // NOLINT(*-vararg): it cannot throw or allocate
    return static_cast<int>(Exit::bad_input);
}

}  // namespace
}  // namespace pnsim::cli

int main(int argc, char** argv) {
    try {
        return static_cast<int>(pnsim::cli::execute({argv + 1, argv + argc}));
    } catch (const std::bad_alloc&) {
        pnsim::cli::throw_error("out of memory. Set a limit, or give the growing places a capacity.");
        return static_cast<int>(pnsim::cli::Exit::partial);
    } catch (const std::exception& error) {
        return pnsim::cli::throw_error(pnsim::escape_controls(pnsim::cli::with_flags(error.what())).c_str());
    }
}
