#include "pnsim/analysis/solve.hpp"

#include "command.hpp"
#include "terminal.hpp"

namespace pnsim::cli {
namespace {

Exit solve(const Arguments& arguments) {
    const Net net = load_model(arguments);
    SolveOptions options{.until = arguments.time("--until", net),
                         .limits = search_limits(arguments),
                         .every = arguments.time("--every", net)};
    if (const auto text = arguments.text("--stop-when")) {
        options.stop_when.emplace(*text, SourcePosition::in("--stop-when"), "the condition");
    }
    const Interruption interruption;
    ProgressBar bar;
    options.limits.stop = interruption.token();
    if (ProgressBar::has_a_terminal()) options.limits.progress = [&](std::uint64_t states) { bar.show_states(states); };
    const Results results = pnsim::solve(net, options);
    bar.clear();
    print_answer(results, arguments);
    return results.partial ? Exit::partial : Exit::answer;
}

}  // namespace

Command solve_command() {
    return {.name = "solve",
            .help = "Give the same report exactly, from the Markov chain",
            .example = "pnsim solve net.pnml --stop-when '#up == 0'",
            .options = with_model_options(with_search_limits({
                {"--until", "T", "Give the figures from the start to this model time"},
                {"--every", "T", "... and for each interval of this length"},
                {"--stop-when", "EXPR", "... or until this holds: '#up == 0'"},
            })),
            .execute = solve};
}

}  // namespace pnsim::cli
