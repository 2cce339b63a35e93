// Loads the model that a command line names, and changes it as the options say.
#include <algorithm>
#include <utility>

#include "machine_commands.hpp"
#include "overwriting.hpp"
#include "pnsim/experiment/illustrate.hpp"
#include "pnsim/graphviz/machine.hpp"
#include "pnsim/model/settings.hpp"
#include "pnsim/net/flatten.hpp"
#include "pnsim/support/heap.hpp"

namespace pnsim::cli {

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
                              {"--transpose", "", "The rows of the matrices are transitions, not places"},
                              {"--net", "ID", "Which net to read, if the file holds several"},
                              {"--encoding", "NAME", "The file's encoding, if it names none or a wrong one"},
                              {"--all", "", "Show every row of a long table"},
                              {"--json", "", "Print JSON"},
                          });
    return own;
}

LoadOptions load_options(const Arguments& arguments) {
    const auto names_the_unit = [&](const std::string& option) {
        return std::ranges::any_of(arguments.all(option), [&](const std::string& text) {
            return split_assignment(option, text, "lambda=0.5").first == "time_unit";
        });
    };
    return {.encoding = arguments.text("--encoding").value_or(""),
            .net = arguments.text("--net").value_or(""),
            .read_dot = read_dot,
            .before_reading = [&](const std::filesystem::path& file) { protect_input(arguments, file); },
            .time_unit_may_change = arguments.has("--with") || names_the_unit("--set") || names_the_unit("--vary"),
            .transpose = arguments.has("--transpose")};
}

namespace {

/// The bare matrices, if they stand in for the model's file.
std::optional<MatrixFiles> prepare_to_load(const Arguments& arguments) {
    tune_heap_for_large_models();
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
    add_goal_measures(net, arguments.all("--goal"), SourcePosition::in("--goal"));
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

}  // namespace pnsim::cli
