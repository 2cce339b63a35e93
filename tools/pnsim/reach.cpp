// `pnsim reach`: explores a net's reachability graph.
#include "pnsim/analysis/reach.hpp"

#include "marking_commands.hpp"
#include "output_file.hpp"
#include "pnsim/analysis/solve.hpp"
#include "pnsim/graphviz/draw.hpp"
#include "terminal.hpp"

namespace pnsim::cli {
namespace {

ReachOptions options_from(const Arguments& arguments) {
    ReachOptions options{.plain = arguments.has("--plain"), .count_only = arguments.has("--count")};
    const auto condition = [&](const std::string& option) -> std::optional<Expression> {
        if (arguments.all(option).size() > 1) {
            throw Error(SourcePosition::in(option), "there is more than one condition", "Join them with 'and' or 'or'");
        }
        if (!arguments.has(option)) return std::nullopt;
        return Expression(*arguments.text(option), SourcePosition::in(option), "the condition");
    };
    options.find = condition("--find");
    options.assertion = condition("--assert");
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

Exit exit_for(const Reachability& found) {
    if (found.assertion && found.assertion->answer.holds == false) return Exit::check_failed;
    const auto is_open = [](const std::optional<Reachability::Question>& asked) {
        return asked && !asked->answer.holds;
    };
    const bool ended = found.is_complete() || found.cutoff == Cutoff::unbounded;
    return ended && !is_open(found.find) && !is_open(found.assertion) ? Exit::answer : Exit::partial;
}

}  // namespace

Exit reach(const Net& net, const Arguments& arguments) {
    ReachOptions options = options_from(arguments);
    if (arguments.has("--rates") && (options.plain || !arguments.has("-o"))) {
        throw Error(SourcePosition::in("--rates"), "it labels a picture of the timed net",
                    "Give -o FILE, and no --plain");
    }
    std::optional<OutputFile> file;
    PictureFormat format{};
    if (const auto path = arguments.text("-o")) {
        format = picture_format(*path);
        file.emplace(*path);
        options.states_to_draw = states_that_fit(format);
    }
    Reachability found = search(net, std::move(options), arguments.has("--rates"));
    if (file) {
        const Picture picture = draw(found, format);
        file->write(picture.bytes);
        file->commit();
        found.notes.insert(found.notes.end(), picture.notes.begin(), picture.notes.end());
    }
    print_answer(found, arguments);
    return exit_for(found);
}

Command reach_command() {
    return {.name = "reach",
            .help = "Explore the markings: bounds, deadlocks, liveness",
            .example = "pnsim reach pnml/machine-repair.pn --assert '#broken <= 5' -o graph.svg",
            .options = with_model_options(with_search_limits({
                {"-o", "FILE", "Draw the graph as .svg, .png, .pdf or .dot"},
                {"--rates", "", "Label the picture with the Markov chain's probabilities and rates"},
                {"--find", "EXPR", "Give a shortest way to a marking in which this holds", true},
                {"--assert", "EXPR", "Exit with 1 unless this holds in every marking", true},
                {"--count", "", "Only count, in the least time and memory"},
                {"--plain", "", "Ignore all timing and priorities"},
            })),
            .execute = [](const Arguments& arguments) { return reach(load_model(arguments), arguments); }};
}

}  // namespace pnsim::cli
