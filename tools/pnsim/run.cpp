#include "pnsim/experiment/run.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <filesystem>
#include <iterator>
#include <set>

#include "command.hpp"
#include "output_file.hpp"
#include "pnsim/experiment/check.hpp"
#include "run_options.hpp"
#include "terminal.hpp"

namespace pnsim::cli {
namespace {

void check_outputs(const Arguments& arguments) {
    if (arguments.has("--csv") && !arguments.has("--every")) {
        throw Error(SourcePosition::in("--csv"), "it writes the figures of each interval",
                    "Give their length with --every");
    }
    std::set<std::filesystem::path> files;
    for (const char* option : {"--trace", "--customers", "--csv"}) {
        const auto path = arguments.text(option);
        if (path && !files.insert(std::filesystem::absolute(*path).lexically_normal()).second) {
            throw Error(SourcePosition::in(option), "another option writes the same file", "Give each its own");
        }
    }
}

}  // namespace

Exit run(const Net& net, const Arguments& arguments) {
    check_outputs(arguments);
    RunOptions options = run_options_from(arguments, net);
    options.every = arguments.time("--every", net);
    std::optional<OutputFile> trace;
    std::string line;
    if (const auto path = arguments.text("--trace")) {
        trace.emplace(*path, arguments.model()).write("time,transition\n");
        options.trace = [&](double time, const std::string& transition) {
            line.clear();
            fmt::format_to(std::back_inserter(line), FMT_COMPILE("{},{}\n"), time, as_csv_cell(transition));
            trace->write(line);
        };
    }
    std::optional<OutputFile> customers;
    if (const auto path = arguments.text("--customers")) {
        customers.emplace(*path, arguments.model()).write("flow,entrance,exit,arrived,left,sojourn\n");
        options.departure = [&](const Departure& one) {
            line.clear();
            fmt::format_to(std::back_inserter(line), FMT_COMPILE("{},{},{},{},{},{}\n"), as_csv_cell(one.flow),
                           as_csv_cell(one.entrance), as_csv_cell(one.exit), one.arrived, one.left, one.sojourn);
            customers->write(line);
        };
    }
    std::optional<OutputFile> intervals;
    if (const auto path = arguments.text("--csv")) intervals.emplace(*path, arguments.model());
    const Interruption interruption;
    ProgressBar bar;
    options.stop = interruption.token();
    if (ProgressBar::has_a_terminal()) options.progress = [&](const Progress& progress) { bar.show(progress); };
    Results results = pnsim::run(net, options);
    bar.clear();
    if (trace) trace->commit();
    if (customers) customers->commit();
    if (intervals && !results.partial) {
        intervals->write(intervals_as_csv(results));
        intervals->commit();
    }
    if (arguments.text("--step") == "auto") results.notes.push_back(fmt::format("The fixed step is {}.", options.step));
    const bool disagrees =
        arguments.has("--check") && !results.partial && check_against_exact(net, options, results) > 0;
    print_answer(results, arguments);
    if (disagrees) return Exit::check_failed;
    return results.partial ? Exit::partial : Exit::answer;
}

Command run_command() {
    return {.name = "run",
            .help = "Simulate a net, and report its queueing statistics",
            .example = "pnsim run net.pnml --set lambda=0.9 --precision 0.5%",
            .options = with_model_options(with_run_options({
                {"--every", "T", "Also give figures for each interval of this length"},
                {"--csv", "FILE", "Write those as CSV"},
                {"--check", "", "Put the exact value beside each figure that has one"},
                {"--trace", "FILE", "Write the first run's firings as CSV"},
                {"--customers", "FILE", "Write the first run's customers as CSV"},
            })),
            .execute = [](const Arguments& arguments) { return run(load_model(arguments), arguments); }};
}

}  // namespace pnsim::cli
