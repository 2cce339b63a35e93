// The entry point of `run`: checks the options, compiles the net, simulates it and assembles the results.

#include "pnsim/experiment/run.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <utility>

#include "experiment/run/experiment.hpp"
#include "net/semantics/fingerprint.hpp"
#include "pnsim/analysis/solve.hpp"
#include "pnsim/net/flatten.hpp"
#include "results/option_text.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

using experiment::Experiment;
using experiment::Observations;
using experiment::RunContext;

void check(const RunOptions& options) {
    const auto require = [](bool holds, const char* option, const char* cause, const char* hint) {
        if (!holds) throw Error(SourcePosition::in(option), cause, hint);
    };
    const auto is_time = [](double time) { return time >= 0 && std::isfinite(time); };
    require(options.precision > 0 && options.precision < 1, "`RunOptions::precision`", "it must lie between 0 and 1",
            "For 1%, write 0.01");
    require(options.confidence >= 0.5 && options.confidence < 1, "`RunOptions::confidence`",
            "it must be from 0.5 to below 1", "For 95%, write 0.95");
    require(options.budget.value_or(1) > 0, "`RunOptions::budget`", "it must be at least 1",
            "Give a number of firings, such as 1e9");
    require(options.replications.value_or(1) > 0, "`RunOptions::replications`", "it must be at least 1",
            "Give a number of runs");
    require(is_time(options.until.value_or(0)), "`RunOptions::until`", "it must be finite and not negative",
            "Give a model time");
    require(is_time(options.warmup), "`RunOptions::warmup`", "it must be finite and not negative", "Give a model time");
    require(is_time(options.step), "`RunOptions::step`", "it must be finite and not negative",
            "Give a length of model time");
    require(is_time(options.every.value_or(1)) && options.every != 0.0, "`RunOptions::every`",
            "it must be finite and above 0", "Give a length of model time");
    require(!options.every || options.until, "`RunOptions::every`", "it divides a run of known length",
            "Give that length with `RunOptions::until`");
    require(options.warmup == 0 || options.warmup < options.until.value_or(net::infinity), "`RunOptions::warmup`",
            "it leaves nothing of the run to measure", "Make it shorter than `RunOptions::until`");
}

bool has_limit(const RunOptions& options) {
    return options.until || options.stop_after || options.stop_when || options.firings;
}

Observations simulate(const Experiment& experiment) {
    const RunOptions& options = experiment.options;
    if (!has_limit(options)) return run_without_limit(experiment);
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): only must_die gives none
    return replicate(experiment, design_of(experiment)).value();
}

/// Warns when a heavy-tailed delay has widened the intervals. The notes that `solve` gives too are in metrics/advice.
void note_heavy_tail(const net::CompiledNet& net, const statistics::Figures& figures, Results& results) {
    const auto [culprit, share] = figures.heaviest_tail();
    if (share < results.precision / 2 || results.runs < 2) return;
    results.notes.push_back(
        (net.transitions[culprit].drawn_weights.empty() ? "The delay of " : "The delay or an output weight of ") +
        quote(net.transitions[culprit].name) + " has a heavy tail: draws too rare to occur in these runs " +
        (share > 1 ? "outweigh those that did. The means that they bear on may be far higher, or infinite, and have no "
                     "interval."
                   : "add to the mean queues and waits. The intervals are widened for that, and narrow only slowly."));
}

void note_rare_values(const net::CompiledNet& net, const statistics::Figures& figures, Results& results) {
    const statistics::UnseenValues rare = figures.heaviest_tail_of_averages();
    if (rare.share < results.precision / 2 || results.runs < 2) return;
    results.notes.push_back("What " + quote(net.transitions[rare.culprit].name) +
                            " assigns gives an average a heavy tail: values too rare to occur in these runs " +
                            (rare.share > 1 ? "outweigh those that did, so it has no interval."
                                            : "add to it. Its interval is widened for that, and narrows only slowly."));
}

/// A net without chance needs no estimates if it soon repeats itself. The results are then those of one period.
std::optional<Results> one_period(const Net& net, const Experiment& experiment) {
    constexpr std::uint64_t max_firings_to_repeat = 200'000;
    const RunOptions& options = experiment.options;
    const bool may_repeat = !experiment.tables->random && net.classes.empty() && net.attributes.empty();
    if (!may_repeat || has_limit(options) || options.step > 0) return std::nullopt;
    std::optional<Results> results =
        solve_if_periodic(net, std::min(experiment.budget(), max_firings_to_repeat), options.stop);
    if (!results) return std::nullopt;
    results->states.reset();
    results->runs = 1;
    results->seed = options.seed;
    results->confidence = options.confidence;
    results->precision = options.precision;
    results->model_time = *results->period;
    for (TransitionResults& transition : results->transitions) {
        transition.firings =
            static_cast<std::uint64_t>(std::llround(transition.throughput.value * results->model_time));
        results->firings += transition.firings;
    }
    return results;
}

Results run_compiled(const Net& net, const RunOptions& options, const RunContext& context, bool infer_flow) {
    const auto compiled = std::make_shared<const net::CompiledNet>(net::compile(net, {options.stop_when, infer_flow}));
    const simulation::TableChoices choices{.step = options.step};
    const Experiment experiment{std::make_shared<const simulation::EngineTables>(compiled, choices), options,
                                context.workers, context.precision_targets};
    const bool follows = options.trace || options.departure;
    // A trace and histograms need the simulation even where the figures do not.
    std::optional<Results> periodic = one_period(net, experiment);
    if (periodic && !follows && !options.histograms) return std::move(*periodic);
    Observations observations = simulate(experiment);
    if (follows) follow_first_run(experiment, observations);

    Results results{.net = net.name,
                    .time_unit = net.time_unit,
                    .outcome = observations.outcome,
                    .finite = observations.dataset.is_finite(),
                    .partial = observations.partial || (follows && context.workers.is_asked_to_stop()),
                    .exact = observations.dataset.basis.exact,
                    .firings = observations.firings,
                    .runs = observations.runs,
                    .seed = options.seed,
                    .confidence = options.confidence,
                    .precision = options.precision,
                    .warmup = experiment.tables->timebase.time(observations.warmup),
                    .intervals = std::move(observations.intervals),
                    .notes = observations.notes};
    for (const net::PlaceId place : observations.unstable) results.unstable.push_back(compiled->places[place].name);
    const statistics::Figures figures = observations.figures(*experiment.tables);
    figures.report(results);
    if (context.residuals) results.residuals = figures.residuals();
    if (options.histograms) results.histograms = figures.histograms(results);
    if (periodic) {
        periodic->histograms = std::move(results.histograms);
        periodic->partial = results.partial;
        return std::move(*periodic);
    }
    results.notes.insert(results.notes.end(), compiled->notes.begin(), compiled->notes.end());
    note_heavy_tail(*compiled, figures, results);
    note_rare_values(*compiled, figures, results);
    return results;
}

}  // namespace

Provenance experiment::provenance_of(const Net& flat, const RunOptions& options) {
    OptionText all;
    all.number("precision", options.precision).number("confidence", options.confidence);
    all.number("budget", options.budget).number("until", options.until).number("every", options.every);
    if (const auto& limit = options.stop_after) {
        all.words("stop-after", limit->transition + "=" + std::to_string(limit->firings));
    }
    if (options.stop_when) all.words("stop-when", options.stop_when->text());
    all.number("firings", options.firings).number("replications", options.replications);
    if (options.warmup != 0) all.number("warmup", options.warmup);
    if (options.step != 0) all.number("step", options.step);
    return {std::string(version()), net::fingerprint(flat), all.number("seed", options.seed).text};
}

Results experiment::run_flat(const Net& net, const RunOptions& options, const RunContext& context) {
    const auto began = std::chrono::steady_clock::now();
    check(options);
    Results results;
    try {
        results = run_compiled(net, options, context, true);
    } catch (const Error& error) {
        // A flow that the user did not ask for must not be why the run fails.
        if (error.code() != DiagnosticCode::too_many_tokens || !net.flows.empty()) throw;
        results = run_compiled(net, options, context, false);
        results.notes.emplace_back("The net holds too many tokens at once to follow them as customers.");
    }
    results.machine_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    return results;
}

Results run(const Net& given, const RunOptions& options) {
    const Flat flat(given);
    Provenance provenance = experiment::provenance_of(flat.net(), options);
    if (options.ranks != nullptr) experiment::require_agreement(*options.ranks, provenance);
    experiment::Workers workers(options);
    Results results = experiment::run_flat(flat.net(), options, {workers});
    results.provenance = std::move(provenance);
    return results;
}

}  // namespace pnsim
