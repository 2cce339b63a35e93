// `pnsim solve`: computes a net's exact figures.
#include "pnsim/analysis/solve.hpp"

#include "outputs.hpp"
#include "pnsim/report/markov_chain.hpp"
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
    const bool writes_chain = arguments.has("--states") || arguments.has("--generator");
    MarkovChain chain;
    Results results = writes_chain ? pnsim::solve(net, options, chain) : pnsim::solve(net, options);
    bar.clear();
    if (!results.partial) {
        write_output(arguments, "--states", [&] { return states_as_csv(chain); });
        write_output(arguments, "--generator", [&] { return generator_as_matrix_market(chain); });
    } else if (writes_chain) {
        results.notes.emplace_back("The solution was cut short, so the chain is not written.");
    }
    results.provenance.changes = changes_in(arguments);
    write_figures(results, arguments);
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
            .help = "Give the same report exactly, without simulating",
            .example = "pnsim solve pnml/machine-repair.pn --stop-when '#running == 0'",
            .options = with_model_options(with_search_limits(with_page_options({
                {"--until", "T", "Give the figures from the start to this model time"},
                {"--every", "T", "... and for each interval of this length"},
                {"--stop-when", "EXPR", "... or until this holds: '#up == 0'"},
                goal_option(),
                {"--csv", "FILE", "Write the figures as a long table, or those by interval"},
                {"--states", "FILE.csv", "Write the chain's markings with their probabilities"},
                {"--generator", "FILE.mtx", "Write its generator Q, in the Matrix Market format"},
            }))),
            .execute = solve};
}

}  // namespace pnsim::cli
