// `pnsim reach`: explores a net's reachability graph.
#include "pnsim/analysis/reach.hpp"

#include <algorithm>

#include "marking_commands.hpp"
#include "output_file.hpp"
#include "pnsim/analysis/solve.hpp"
#include "pnsim/graphviz/draw.hpp"
#include "terminal.hpp"

namespace pnsim::cli {
namespace {

SearchMethod method_from(const Arguments& arguments) {
    const std::optional<std::string> name = arguments.text("--method");
    if (!name) return SearchMethod::automatic;
    if (name == "explicit") return SearchMethod::explicit_search;
    if (name == "symbolic") return SearchMethod::symbolic;
    throw Error(SourcePosition::in("--method"), "there is no such method", "Write explicit or symbolic");
}

ReachOptions options_from(const Arguments& arguments) {
    ReachOptions options{.plain = arguments.has("--plain"),
                         .count_only = arguments.has("--count"),
                         .untimed = arguments.has("--untimed"),
                         .all_levels = arguments.has("--levels"),
                         .formulas = arguments.all("--ctl"),
                         .method = method_from(arguments)};
    const auto condition = [&](const std::string& option) -> std::optional<Expression> {
        if (arguments.all(option).size() > 1) {
            throw Error(SourcePosition::in(option), "there is more than one condition", "Join them with 'and' or 'or'");
        }
        if (!arguments.has(option)) return std::nullopt;
        return Expression::question(*arguments.text(option), SourcePosition::in(option), "the condition");
    };
    options.find = condition("--find");
    options.assertion = condition("--assert");
    options.final_markings = condition("--final");
    options.limits = search_limits(arguments);
    return options;
}

Reachability search(const Net& net, ReachOptions options, bool with_rates) {
    const Interruption interruption;
    ProgressBar bar;
    options.limits.stop = interruption.token();
    if (ProgressBar::has_a_terminal()) options.limits.progress = [&](std::uint64_t states) { bar.show_states(states); };
    Reachability found = pnsim::reach(net, options);
    if (with_rates) add_rates(net, options.limits, found);
    return found;
}

/// Opens the file that the option names, if it is given, and returns what writes to it.
std::function<void(std::string_view)> writer_to(std::optional<OutputFile>& file, const Arguments& arguments,
                                                const std::string& option) {
    if (!arguments.has(option)) return nullptr;
    file.emplace(*arguments.text(option));
    return [&file](std::string_view text) { file->write(text); };
}

Exit exit_for(const Reachability& found) {
    const auto has_formula = [&](std::optional<bool> holds) {
        return std::ranges::any_of(found.formulas, [&](const auto& formula) { return formula.answer.holds == holds; });
    };
    if ((found.assertion && found.assertion->answer.holds == false) || has_formula(false)) return Exit::check_failed;
    // After a complete search, a formula is open only because state classes cannot decide it, and no limit is to blame.
    if (!found.is_complete() && has_formula(std::nullopt)) return Exit::partial;
    const auto is_open = [](const std::optional<Reachability::Question>& asked) {
        return asked && !asked->answer.holds;
    };
    const bool ended = found.is_complete() || found.cutoff == Cutoff::unbounded;
    return ended && !is_open(found.find) && !is_open(found.assertion) ? Exit::answer : Exit::partial;
}

}  // namespace

Exit reach(const Net& net, const Arguments& arguments) {
    ReachOptions options = options_from(arguments);
    if (arguments.has("--properties")) return reach_properties(net, options, arguments);
    if (arguments.has("--rates") && (options.plain || !arguments.has("-o"))) {
        throw Error(SourcePosition::in("--rates"), "it labels a picture of the timed net",
                    "Give -o FILE, and no --plain");
    }
    std::optional<OutputFile> file;
    PictureFormat format{};
    const DrawOptions look = draw_options(arguments);
    if (const auto path = arguments.text("-o")) {
        format = picture_format(*path);
        file.emplace(*path);
        options.states_to_draw = states_that_fit(format);
    }
    std::optional<OutputFile> states;
    std::optional<OutputFile> edges;
    options.write_states = writer_to(states, arguments, "--states");
    options.write_edges = writer_to(edges, arguments, "--edges");
    Reachability found = search(net, std::move(options), arguments.has("--rates"));
    if (states) states->commit();
    if (edges) edges->commit();
    if (file) {
        const Picture picture = draw(found, format, look);
        file->write(picture.bytes);
        file->commit();
        found.notes.insert(found.notes.end(), picture.notes.begin(), picture.notes.end());
    }
    print_answer(found, arguments);
    return exit_for(found);
}

Command reach_command() {
    return {
        .name = "reach",
        .help = "Explore the markings: bounds, deadlocks, liveness, soundness, CTL",
        .example = "pnsim reach pnml/machine-repair.pn --assert '#broken <= 5' -o graph.svg",
        .options = with_model_options(with_search_limits(with_picture_options({
            {"-o", "FILE", "Draw the graph as .svg, .png, .pdf, .dot, .tikz or .tex"},
            {"--tree", "", "Draw the reachability or coverability tree instead"},
            {"--rates", "", "Label the picture with the Markov chain's probabilities and rates"},
            {"--find", "EXPR", "Give a shortest way to a marking in which this holds", true},
            {"--assert", "EXPR", "Exit with 1 unless this holds in every marking", true},
            {"--ctl", "FORMULA", "Exit with 1 unless this holds, as in 'AG (#waiting > 0 -> AF #served > 0)'", true},
            {"--properties", "FILE", "Answer only the formulas in this file of the Model Checking Contest"},
            {"--final", "EXPR", "The net should end in the markings in which this holds", true},
            {"--states", "FILE", "Write the states as CSV"},
            {"--edges", "FILE", "Write the edges as CSV"},
            {"--levels", "", "Decide every level of liveness and find every witness, however large the net"},
            {"--count", "", "Only count, in the least time and memory"},
            {"--method", "NAME",
             "List the markings (explicit) or use decision diagrams (symbolic); by default the quicker"},
            {"--untimed", "", "Ignore the delays, but keep priorities and holds"},
            {"--plain", "", "Ignore all timing and priorities"},
        }))),
        .execute = [](const Arguments& arguments) { return reach(load_model(arguments), arguments); }};
}

}  // namespace pnsim::cli
