#include "pnsim/experiment/sweep.hpp"

#include "command.hpp"
#include "output_file.hpp"
#include "run_options.hpp"
#include "terminal.hpp"

namespace pnsim::cli {
namespace {

Exit sweep(const Arguments& arguments) {
    const Net net = load_unexpanded_model(arguments);
    SweepOptions options{.run = {.threads = threads_from(arguments)},
                         .exact = arguments.has("--exact"),
                         .goals = arguments.all("--first"),
                         .fit = arguments.text("--fit").value_or("")};
    for (const std::string& text : arguments.all("--vary")) {
        const auto [name, values] = split_assignment("--vary", text, "agents=10..16");
        options.factors.push_back(factor_of(name, values));
    }
    // A limit such as --until may depend on what is varied.
    options.prepare = [&](Net& point, RunOptions& run) {
        load_data(point, {}, {.encoding = arguments.text("--encoding").value_or("")});
        run = run_options_from(arguments, point);
    };
    std::optional<OutputFile> csv;
    if (const auto path = arguments.text("--csv")) csv.emplace(*path, arguments.model());
    const Interruption interruption;
    ProgressBar bar;
    options.run.stop = interruption.token();
    if (ProgressBar::has_a_terminal()) options.run.progress = [&](const Progress& progress) { bar.show(progress); };
    const SweepResults results = pnsim::sweep(net, options);
    bar.clear();
    if (csv && !results.points.empty()) {
        csv->write(as_csv(results));
        csv->commit();
    }
    print_answer(results, arguments);
    return results.partial ? Exit::partial : Exit::answer;
}

}  // namespace

Command sweep_command() {
    return {.name = "sweep",
            .help = "Vary parameters, or find the first value that meets a goal",
            .example = "pnsim sweep net.pnml --vary agents=9..20 --first 'service_level >= 0.8'",
            .options = with_model_options(with_run_options({
                {"--vary", "NAME=VALUES", "10..16, 0.1..0.9:0.1 or 1,2,5; repeat it for a grid", true},
                {"--first", "GOAL", "Stop at the first point that meets this; repeat it for more", true},
                {"--exact", "", "Solve each point's Markov chain"},
                {"--fit", "MEASURE", "Fit it to the factors and their products"},
                {"--csv", "FILE", "Write a row for each point"},
            })),
            .execute = sweep};
}

}  // namespace pnsim::cli
