// `pnsim run`: simulates a net, and reports its figures.
#include "pnsim/experiment/run.hpp"
#include "pnsim/net/flatten.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <iterator>

#include "launch.hpp"
#include "outputs.hpp"
#include "pnsim/experiment/check.hpp"
#include "run_options.hpp"
#include "terminal.hpp"

namespace pnsim::cli {
namespace {

std::string header_of_customers(const Net& flat) {
    std::string header = ",flow,entrance,exit,arrived,left,sojourn,id,wait,";
    if (!flat.classes.empty()) header += "class,";
    for (const Definition& attribute : flat.attributes) {
        const bool is_taken = header.find("," + attribute.name + ",") != std::string::npos;
        header += (is_taken ? "attribute." : "") + attribute.name + ",";
    }
    header.back() = '\n';
    return header.substr(1);
}

/// A customer who is still inside has no exit, and no time of leaving. The row is written into `line`.
const std::string& row_of(const Departure& one, std::string& line) {
    line.clear();
    const auto out = std::back_inserter(line);
    fmt::format_to(out, FMT_COMPILE("{},{},{},{},"), as_csv_cell(one.flow), as_csv_cell(one.entrance),
                   as_csv_cell(one.exit), one.arrived);
    if (one.exit.empty()) {
        fmt::format_to(out, FMT_COMPILE(",,{},"), one.id);
    } else {
        fmt::format_to(out, FMT_COMPILE("{},{},{},"), one.left, one.sojourn, one.id);
        if (one.wait) fmt::format_to(out, FMT_COMPILE("{}"), *one.wait);
    }
    if (!one.customer_class.empty()) line.append(",").append(one.customer_class);
    for (const double value : one.attributes) fmt::format_to(out, FMT_COMPILE(",{}"), value);
    return line += '\n';
}

Exit run_in(const Launch& launch, const Net& net, const Arguments& arguments) {
    RunOptions options = run_options_from(arguments, net);
    options.every = arguments.time("--every", net);
    options.stop = launch.stop;
    options.ranks = launch.ranks;
    if (!launch.speaks()) {
        std::ignore = pnsim::run(net, options);
        return Exit::answer;
    }
    check_outputs(arguments);
    options.histograms = arguments.has("--html") || arguments.has("--plot");
    std::optional<OutputFile> trace;
    std::string line;
    if (const auto path = arguments.text("--trace")) {
        trace.emplace(*path).write("time,transition\n");
        options.trace = [&](double time, const std::string& transition) {
            line.clear();
            fmt::format_to(std::back_inserter(line), FMT_COMPILE("{},{}\n"), time, as_csv_cell(transition));
            trace->write(line);
        };
    }
    std::optional<OutputFile> customers;
    if (const auto path = arguments.text("--customers")) {
        customers.emplace(*path).write(header_of_customers(Flat(net).net()));
        options.still_inside = options.departure = [&](const Departure& one) { customers->write(row_of(one, line)); };
    }
    ProgressBar bar;
    if (ProgressBar::has_a_terminal()) options.progress = [&](const Progress& progress) { bar.show(progress); };
    Results results = pnsim::run(net, options);
    bar.clear();
    if (trace) trace->commit();
    if (customers) customers->commit();
    results.provenance.changes = changes_in(arguments);
    write_figures(results, arguments);
    if (arguments.text("--step") == "auto") results.notes.push_back(fmt::format("The fixed step is {}.", options.step));
    const bool disagrees =
        arguments.has("--check") && !results.partial && check_against_exact(net, options, results) > 0;
    write_pages(net, options, results, arguments);
    print_answer(results, arguments);
    if (disagrees) return Exit::check_failed;
    return results.partial ? Exit::partial : Exit::answer;
}

}  // namespace

Exit run(const Net& net, const Arguments& arguments) {
    return launched(arguments, [&](const Launch& launch) { return run_in(launch, net, arguments); });
}

Command run_command() {
    return {.name = "run",
            .help = "Simulate a net, and report its queueing statistics",
            .example = "pnsim run pnml/service-cycle.pnml --set lambda=0.9 --precision 0.5%",
            .options = with_model_options(with_run_options(with_page_options({
                {"--every", "T", "Also give figures for each interval of this length"},
                goal_option(),
                {"--csv", "FILE", "Write the figures as a long table, or those by interval"},
                {"--check", "", "Put the exact value beside each figure that has one"},
                {"--trace", "FILE", "Write the first run's firings as CSV"},
                {"--customers", "FILE", "Write the first run's customers as CSV"},
            }))),
            .execute = [](const Arguments& arguments) {
                return launched(arguments,
                                [&](const Launch& launch) { return run_in(launch, load_model(arguments), arguments); });
            }};
}

}  // namespace pnsim::cli
