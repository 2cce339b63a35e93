// Declares the options of a simulation, and turns them into RunOptions.
#include "run_options.hpp"

#include <algorithm>

namespace pnsim::cli {

std::vector<Option> with_run_options(std::vector<Option> own) {
    const std::vector<Option> shared{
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
        {"--seed", "S", "Choose other random numbers (1)"},
        {"--threads", "N", "Use this many (all cores); the figures stay the same"},
        {"--mpi", "", "Share the work with the other processes of mpirun"},
    };
    own.insert(own.end(), shared.begin(), shared.end());
    return own;
}

unsigned threads_from(const Arguments& arguments) {
    constexpr std::uint64_t max_threads = 1024;
    return static_cast<unsigned>(std::min(arguments.count("--threads").value_or(0), max_threads));
}

std::optional<Expression> stop_when_from(const Arguments& arguments) {
    const auto text = arguments.text("--stop-when");
    if (!text) return std::nullopt;
    return Expression(*text, SourcePosition::in("--stop-when"), "the condition");
}

RunOptions run_options_from(const Arguments& arguments, const Net& net) {
    RunOptions options;
    options.precision = arguments.fraction("--precision").value_or(options.precision);
    options.confidence = arguments.fraction("--confidence").value_or(options.confidence);
    options.budget = arguments.count("--budget");
    options.until = arguments.time("--until", net);
    options.firings = arguments.count("--firings");
    options.replications = arguments.count("--replications");
    options.warmup = arguments.time("--warmup", net).value_or(0);
    options.seed = arguments.count("--seed").value_or(options.seed);
    options.step = arguments.text("--step") == "auto" ? automatic_step(net, options.seed)
                                                      : arguments.time("--step", net).value_or(0);
    options.threads = threads_from(arguments);
    if (const auto text = arguments.text("--stop-after")) {
        const auto [transition, count] = split_assignment("--stop-after", *text, "arrive=1000");
        options.stop_after = {transition, parse_count("--stop-after", count)};
    }
    options.stop_when = stop_when_from(arguments);
    return options;
}

}  // namespace pnsim::cli
