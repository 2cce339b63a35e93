#include "command.hpp"

#include <fmt/format.h>
#include <malloc.h>

#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <sstream>
#include <system_error>
#include <utility>

#include "machine_commands.hpp"
#include "pnsim/graphviz/machine.hpp"
#include "pnsim/model/settings.hpp"
#include "pnsim/net/constants.hpp"
#include "pnsim/net/flatten.hpp"

namespace pnsim::cli {
namespace {

template <class Number>
std::optional<Number> whole_text_as(std::string_view text) {
    Number number{};
    const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (fault != std::errc{} || end != text.data() + text.size()) return std::nullopt;
    return number;
}

}  // namespace

const std::vector<std::string>& Arguments::all(const std::string& option) const {
    static const std::vector<std::string> nothing;
    const auto found = options.find(option);
    return found == options.end() ? nothing : found->second;
}

std::optional<std::string> Arguments::text(const std::string& option) const {
    return has(option) ? std::optional(all(option).back()) : std::nullopt;
}

std::uint64_t parse_count(const std::string& option, const std::string& text) {
    if (const auto count = whole_text_as<std::uint64_t>(text)) return *count;
    const double number = whole_text_as<double>(text).value_or(-1);
    if (number >= 0 && number < 0x1p63 && number == std::floor(number)) return static_cast<std::uint64_t>(number);
    throw Error(SourcePosition::in(option), "'" + text + "' is not a whole number, 0 or more",
                "Write one such as 20 or 1e6");
}

std::optional<std::uint64_t> Arguments::count(const std::string& option) const {
    return has(option) ? std::optional(parse_count(option, all(option).back())) : std::nullopt;
}

std::optional<double> Arguments::fraction(const std::string& option) const {
    if (!has(option)) return std::nullopt;
    const std::string& given = all(option).back();
    const bool percent = given.ends_with('%');
    const auto number = whole_text_as<double>(std::string_view(given).substr(0, given.size() - (percent ? 1 : 0)));
    if (!number)
        throw Error(SourcePosition::in(option), "'" + given + "' is not a number", "Write one such as 0.05 or 5%");
    return percent ? *number / 100 : *number;
}

std::optional<double> Arguments::time(const std::string& option, const Net& net) const {
    if (!has(option)) return std::nullopt;
    return Constants(net).value_of(Expression(all(option).back(), SourcePosition::in(option), "the time"));
}

std::pair<std::string, std::string> split_assignment(const std::string& option, const std::string& text,
                                                     const std::string& example) {
    const std::size_t equals = text.find('=');
    const std::size_t first = text.find_first_not_of(' ');
    if (equals == std::string::npos || first == equals) {
        throw Error(SourcePosition::in(option), "'" + text + "' is not NAME=VALUE",
                    "Write, for example, " + option + " " + example);
    }
    return {text.substr(first, text.find_last_not_of(' ', equals - 1) + 1 - first), text.substr(equals + 1)};
}

std::vector<Command> basic_commands() {
    return {run_command(), solve_command(), sweep_command(), queue_command(), info_command(), convert_command()};
}

std::vector<Option> with_model_options(std::vector<Option> own) {
    own.insert(own.end(), {
                              {"--set", "NAME=VALUE", "Change a parameter, or a node: serve.delay=2", true},
                              {"--flow", "NAME=P,Q", "Name the places that customers pass through", true},
                              {"--measure", "NAME=EXPR", "Add a figure: 'full=mean(#queue > 5)'", true},
                              {"--with", "FILE.pn", "Take such changes from a file", true},
                              {"--pre", "FILE", "In place of MODEL: a bare matrix of input arcs"},
                              {"--post", "FILE", "... of output arcs"},
                              {"--incidence", "FILE", "... of both, with signs"},
                              {"--inhibitor", "FILE", "... of inhibitor arcs"},
                              {"--read", "FILE", "... of read arcs"},
                              {"--marking", "FILE", "... a vector of initial tokens"},
                              {"--delay", "FILE", "... a vector of fixed delays; 0 is immediate"},
                              {"--net", "ID", "Which net to read, if the file holds several"},
                              {"--encoding", "NAME", "The file's encoding, if it names none or a wrong one"},
                              {"--all", "", "Show every row of a long table"},
                              {"--json", "", "Print JSON"},
                          });
    return own;
}

LoadOptions load_options(const Arguments& arguments) {
    return {.encoding = arguments.text("--encoding").value_or(""),
            .net = arguments.text("--net").value_or(""),
            .read_dot = read_dot};
}

namespace {

/// The bare matrices, if they stand in for the model's file.
std::optional<MatrixFiles> prepare_to_load(const Arguments& arguments) {
#ifdef __GLIBC__
    mallopt(M_MXFAST,
            0);  // a large model frees millions of small blocks, and merging them later takes a sixth of the time
#endif
    const auto given = [&](const char* option) { return arguments.text(option).value_or(""); };
    const MatrixFiles matrices{given("--pre"),  given("--post"),    given("--incidence"), given("--inhibitor"),
                               given("--read"), given("--marking"), given("--delay")};
    const bool has_matrices = matrices != MatrixFiles{};
    if (arguments.operands.empty() != has_matrices) {
        throw Error({}, has_matrices ? "both a model and bare matrices are named" : "no model is named",
                    "Give one file, as in pnsim pnml/service-cycle.pnml, or --pre and --post");
    }
    return has_matrices ? std::optional(matrices) : std::nullopt;
}

Net changed(Net net, const Arguments& arguments) {
    const LoadOptions options = load_options(arguments);
    for (const std::string& file : arguments.all("--with")) apply_file(net, file, options);
    const auto apply = [&](const std::string& option, const std::string& example, auto change) {
        for (const std::string& text : arguments.all(option)) {
            const auto [name, value] = split_assignment(option, text, example);
            change(net, name, value, SourcePosition::in(option));
        }
    };
    using Change = void (*)(Net&, std::string_view, std::string_view, const SourcePosition&);
    apply("--set", "lambda=0.5", Change{set});
    apply("--flow", "jobs=queue,busy", set_flow);
    apply("--measure", "'idle=mean(#busy == 0)'", set_measure);
    return net;
}

Net expanded(Net net, const Arguments& arguments) {
    if (!is_flat(net)) {
        if (!net.statements.empty()) net.dialect += " with loops or modules";
        net = flatten(net);
    }
    load_data(net, {}, load_options(arguments));
    return net;
}

}  // namespace

Net load_unexpanded_model(const Arguments& arguments) {
    const std::optional<MatrixFiles> matrices = prepare_to_load(arguments);
    const LoadOptions options = load_options(arguments);
    return changed(matrices ? load_matrices(*matrices, options) : load_net(arguments.model(), options), arguments);
}

Net load_model(const Arguments& arguments) { return expanded(load_unexpanded_model(arguments), arguments); }

Exit with_model(const Arguments& arguments, const std::function<Exit(Net)>& of_net,
                const std::function<Exit(Machine)>& of_machine) {
    if (prepare_to_load(arguments)) return of_net(load_model(arguments));
    Model model = load_net_or_machine(arguments.model(), load_options(arguments));
    const auto refuse_any = [&](std::initializer_list<const char*> options, const std::string& what) {
        for (const char* option : options) {
            if (arguments.has(option))
                throw Error(SourcePosition::in(option), "this is not for " + what, "Leave it out");
        }
    };
    if (Net* net = std::get_if<Net>(&model)) {
        refuse_any({"--start", "--layout"}, "a net");
        return of_net(expanded(changed(std::move(*net), arguments), arguments));
    }
    refuse_any({"--set", "--flow", "--measure", "--with"}, "a machine");
    return of_machine(started(std::get<Machine>(std::move(model)), arguments));
}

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
