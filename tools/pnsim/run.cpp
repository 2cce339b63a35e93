#include "pnsim/experiment/run.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <set>

#include "command.hpp"
#include "output_file.hpp"
#include "terminal.hpp"

namespace pnsim::cli {
namespace {

constexpr std::uint64_t most_threads = 1024;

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

RunOptions options_from(const Arguments& arguments, const Net& net) {
    RunOptions options;
    options.precision = arguments.fraction("--precision").value_or(options.precision);
    options.confidence = arguments.fraction("--confidence").value_or(options.confidence);
    options.budget = arguments.count("--budget");
    options.until = arguments.time("--until", net);
    options.firings = arguments.count("--firings");
    options.replications = arguments.count("--replications");
    options.warmup = arguments.time("--warmup", net).value_or(0);
    options.every = arguments.time("--every", net);
    options.seed = arguments.count("--seed").value_or(options.seed);
    options.step = arguments.text("--step") == "auto" ? automatic_step(net, options.seed)
                                                      : arguments.time("--step", net).value_or(0);
    options.threads = static_cast<unsigned>(std::min(arguments.count("--threads").value_or(0), most_threads));
    if (const auto text = arguments.text("--stop-after")) {
        const auto [transition, count] = split_assignment("--stop-after", *text, "arrive=1000");
        options.stop_after = {transition, parse_count("--stop-after", count)};
    }
    if (const auto text = arguments.text("--stop-when")) {
        options.stop_when.emplace(*text, SourcePosition::in("--stop-when"), "the condition");
    }
    return options;
}

}  // namespace

Exit run(const Net& net, const Arguments& arguments) {
    check_outputs(arguments);
    RunOptions options = options_from(arguments, net);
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
    print_answer(results, arguments);
    return results.partial ? Exit::partial : Exit::answer;
}

Command run_command() {
    return {.name = "run",
            .help = "Simulate a net, and report its queueing statistics",
            .example = "pnsim run net.pnml --set lambda=0.9 --precision 0.5%",
            .options = with_model_options({
                {"--precision", "P", "Stop at this relative half-width (0.01)"},
                {"--confidence", "C", "The level of the intervals (0.95)"},
                {"--budget", "N", "The most firings of all runs together (3e8)"},
                {"--until", "T", "End each run at this model time"},
                {"--stop-after", "NAME=N", "End each run when that transition has fired N times"},
                {"--stop-when", "EXPR", "End each run when this holds: '#up == 0'"},
                {"--firings", "N", "End each run after this many firings"},
                {"--replications", "R", "Make R runs, not as many as the precision needs"},
                {"--warmup", "T", "Drop this much model time from each run"},
                {"--step", "DT", "Move time by a fixed step, or by one that fits: auto"},
                {"--every", "T", "Also give figures for each interval of this length"},
                {"--csv", "FILE", "Write those as CSV"},
                {"--seed", "S", "Choose other random numbers (1)"},
                {"--threads", "N", "Use this many (all cores); the figures stay the same"},
                {"--trace", "FILE", "Write the first run's firings as CSV"},
                {"--customers", "FILE", "Write the first run's customers as CSV"},
            }),
            .execute = [](const Arguments& arguments) { return run(load_model(arguments), arguments); }};
}

}  // namespace pnsim::cli
