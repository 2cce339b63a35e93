// `pnsim fit`: fits distributions to a column of data, or a queue to its log.
#include "pnsim/experiment/fit.hpp"

#include "outputs.hpp"
#include "pnsim/formats/observations.hpp"
#include "pnsim/formats/save.hpp"
#include "pnsim/report/fit.hpp"
#include "run_options.hpp"
#include "terminal.hpp"

namespace pnsim::cli {
namespace {

Exit fit_column(const Arguments& arguments, const ColumnOptions& columns, const FitOptions& options) {
    if (arguments.has("-o")) {
        throw Error(SourcePosition::in("-o"), "one column gives a delay, and no model",
                    "Name a log's columns with --arrival, --start and --end");
    }
    DurationFit found = fit(load_durations(arguments.model(), columns, load_options(arguments)), options);
    write_output(arguments, "--plot", [&] { return as_svg(found); });
    print_answer(found, arguments);
    return Exit::answer;
}

Exit fit_log(const Arguments& arguments, const ColumnOptions& columns, FitOptions options) {
    if (arguments.has("--column"))
        throw Error({}, "--column fits one column, and --arrival, --start and --end a whole log",
                    "Give one or the other");
    const auto path = arguments.text("-o");
    const Format format = path ? format_of(*path) : Format::text;
    const QueueLog log = load_log(arguments.model(), columns, load_options(arguments));
    const Interruption interruption;
    options.stop = interruption.token();
    LogFit found = fit(log, options);
    if (path && format != Format::text) write_net_file(read_net(found.net_text, "fitted.pn"), *path);
    if (format == Format::text) write_output(arguments, "-o", [&] { return found.net_text; });
    write_output(arguments, "--plot", [&] { return as_svg(found); });
    print_answer(found, arguments);
    return found.partial ? Exit::partial : Exit::answer;
}

Exit fit_data(const Arguments& arguments) {
    if (arguments.operands.empty()) throw Error({}, "no file of data is named", "Give one, as in pnsim fit times.csv");
    const auto given = [&](const char* option) { return arguments.text(option).value_or(""); };
    const ColumnOptions columns{given("--column"), given("--arrival"), given("--start"),
                                given("--end"),    given("--unit"),    given("--dates")};
    const FitOptions options{.seed = arguments.count("--seed").value_or(1), .threads = threads_from(arguments)};
    check_outputs(arguments);
    const bool is_a_log = arguments.has("--arrival") || arguments.has("--start") || arguments.has("--end");
    return is_a_log ? fit_log(arguments, columns, options) : fit_column(arguments, columns, options);
}

}  // namespace

Command fit_command() {
    return {.name = "fit",
            .help = "Fit distributions to data, or a queue to its log",
            .example = "pnsim fit pnml/counter/log.csv --arrival arrived --start called --end left -o counter.pn",
            .options = {{"--column", "HEADING", "The durations to fit, if the file has several columns"},
                        {"--arrival", "HEADING", "In a log: when each customer came"},
                        {"--start", "HEADING", "... when the service began"},
                        {"--end", "HEADING", "... and when the customer left"},
                        {"--unit", "UNIT", "The unit of plain numbers, and of the answer: ms, s, min, h or d"},
                        {"--dates", "ORDER", "The order in a date such as 03/04/26: dmy, mdy or ymd"},
                        {"-o", "FILE", "Write the log's model: .pn, .pnml, .csv or .tsv"},
                        {"--plot", "FILE.svg", "Draw the data with the best fits"},
                        {"--seed", "S", "The random numbers with which the model is simulated"},
                        {"--threads", "N", "The default is all cores"},
                        {"--encoding", "NAME", "The file's encoding, if it is not UTF-8"},
                        {"--all", "", "Show every distribution"},
                        {"--json", "", "Print JSON"}},
            .execute = fit_data,
            .operand = {"DATA", "", "A table in CSV or TSV"}};
}

}  // namespace pnsim::cli
