// `pnsim queue`: a queue that is given in Kendall's notation.
#include "pnsim/analysis/queue.hpp"
#include "command.hpp"
#include "number_lists.hpp"
#include "pnsim/experiment/sweep.hpp"
#include "pnsim/net/constants.hpp"
#include "pnsim/report/queue.hpp"

namespace pnsim::cli {
namespace {

/// Evaluates an option's list of constant expressions, which commas outside brackets separate.
std::vector<double> numbers(const Arguments& arguments, const std::string& option, const Constants& constants) {
    std::vector<double> values;
    if (!arguments.has(option)) return values;
    for (const std::string& item : items_of(arguments.all(option).back()))
        values.push_back(constants.value_of(Expression(item, SourcePosition::in(option), "the value")));
    return values;
}

/// Refuses 1,5 as ambiguous, unless another option shows that there are several classes of customers.
void refuse_decimal_commas(const Arguments& arguments) {
    if (arguments.has("--preemptive")) return;
    std::optional<std::string> doubtful;
    for (const char* option : {"--service-sd", "--service-mean", "--arrival-rate"}) {
        const std::string list = arguments.text(option).value_or("");
        if (could_be_one_value(list)) {
            doubtful = option;
        } else if (items_of(list).size() > 1) {
            return;
        }
    }
    if (doubtful) refuse_ambiguous_list(*doubtful, arguments.all(*doubtful).back());
}

Queue queue_from(const Arguments& arguments) {
    if (arguments.operands.empty())
        throw Error({}, "no queue is named", "Give one in Kendall's notation, as in pnsim queue M/M/3");
    refuse_decimal_commas(arguments);
    const Net blank;
    const Constants constants(blank);
    return {.notation = arguments.model(),
            .arrival_rates = numbers(arguments, "--arrival-rate", constants),
            .service_means = numbers(arguments, "--service-mean", constants),
            .service_sds = numbers(arguments, "--service-sd", constants),
            .preemptive = arguments.has("--preemptive"),
            .patience_mean = arguments.time("--patience-mean", blank),
            .max_wait = arguments.time("--max-wait", blank),
            .max_sojourn = arguments.time("--max-sojourn", blank),
            .within = arguments.time("--within", blank)};
}

Exit queue(const Arguments& arguments) {
    const Queue asked = queue_from(arguments);
    const auto path = arguments.text("-o");
    if (path) write_net_file(read_net(queue_as_text(asked), "queue.pn"), *path);
    QueueFigures figures;
    try {
        figures = solve_queue(asked);
    } catch (const Error&) {
        if (!path) throw;
        print_notes({"The net is written. There is no exact answer for this queue, so simulate it with pnsim run."});
        if (arguments.has("--json")) print("{}\n");
        return Exit::answer;
    }
    print_answer(figures, arguments);
    return Exit::answer;
}

}  // namespace

Command queue_command() {
    return {.name = "queue",
            .help = "Give the exact answers for a queue such as M/M/c/K",
            .example = "pnsim queue M/M/14 --arrival-rate 200/3600 --service-mean 180 --within 20",
            .options = {{"--arrival-rate", "R[,R..]", "Several are priority classes, highest first"},
                        {"--service-mean", "T[,T..]", "The mean service time"},
                        {"--service-sd", "T[,T..]", "Its standard deviation, for M/G/..."},
                        {"--patience-mean", "T", "The mean time before one who waits gives up, for ...+M"},
                        {"--max-wait", "T", "Customers give up after waiting this long"},
                        {"--max-sojourn", "T", "... or after this long inside, even in service"},
                        {"--preemptive", "", "A higher class interrupts a service, which resumes later"},
                        {"--within", "T", "Give the share whose service starts within this time"},
                        {"-o", "FILE", "Write the queue as a net: .pnml, .pn, .csv or .tsv"},
                        {"--all", "", "Show every state probability"},
                        {"--json", "", "Print JSON"}},
            .execute = queue,
            .operand = {"KENDALL", "", "The queue, such as M/M/3 or M/G/1"}};
}

}  // namespace pnsim::cli
