// `pnsim solve`: computes a net's exact figures from its Markov chain.
#include "pnsim/analysis/solve.hpp"

#include "outputs.hpp"
#include "run_options.hpp"
#include "terminal.hpp"

namespace pnsim::cli {
namespace {

Exit solve(const Arguments& arguments) {
    const Net net = load_model(arguments);
    check_outputs(arguments);
    SolveOptions options{.until = arguments.time("--until", net),
                         .stop_when = stop_when_from(arguments),
                         .limits = search_limits(arguments),
                         .every = arguments.time("--every", net)};
    const Interruption interruption;
    ProgressBar bar;
    options.limits.stop = interruption.token();
    if (ProgressBar::has_a_terminal()) options.limits.progress = [&](std::uint64_t states) { bar.show_states(states); };
    Results results = pnsim::solve(net, options);
    bar.clear();
    results.provenance.changes = changes_in(arguments);
    const RunOptions alike{.until = options.until,
                           .stop_when = options.stop_when,
                           .threads = options.limits.threads,
                           .stop = options.limits.stop};
    write_pages(net, alike, results, arguments);
    print_answer(results, arguments);
    return results.partial ? Exit::partial : Exit::answer;
}

}  // namespace

Command solve_command() {
    return {.name = "solve",
            .help = "Give the same report exactly, from the Markov chain",
            .example = "pnsim solve pnml/machine-repair.pn --stop-when '#running == 0'",
            .options = with_model_options(with_search_limits(with_page_options({
                {"--until", "T", "Give the figures from the start to this model time"},
                {"--every", "T", "... and for each interval of this length"},
                {"--stop-when", "EXPR", "... or until this holds: '#up == 0'"},
            }))),
            .execute = solve};
}

}  // namespace pnsim::cli
