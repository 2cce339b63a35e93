#include "pnsim/experiment/run.hpp"

#include <chrono>
#include <cmath>
#include <utility>

#include "experiment/advice.hpp"
#include "experiment/replay.hpp"
#include "pnsim/net/flatten.hpp"

namespace pnsim {
namespace {

using experiment::Findings;
using experiment::Study;

void check(const RunOptions& options) {
    const auto require = [](bool holds, const char* option, const char* cause, const char* mend) {
        if (!holds) throw Error(SourcePosition::in(option), cause, mend);
    };
    const auto is_time = [](double time) { return time >= 0 && std::isfinite(time); };
    require(options.precision > 0 && options.precision < 1, "--precision", "it must lie between 0 and 1",
            "For 1%, write 0.01");
    require(options.confidence >= 0.5 && options.confidence < 1, "--confidence", "it must be from 0.5 to below 1",
            "For 95%, write 0.95");
    require(options.budget.value_or(1) > 0, "--budget", "it must be at least 1",
            "Give a number of firings, such as 1e9");
    require(options.replications.value_or(1) > 0, "--replications", "it must be at least 1", "Give a number of runs");
    require(is_time(options.until.value_or(0)), "--until", "it must be finite and not negative", "Give a model time");
    require(is_time(options.warmup), "--warmup", "it must be finite and not negative", "Give a model time");
    require(is_time(options.step), "--step", "it must be finite and not negative", "Give a length of model time");
    require(is_time(options.every.value_or(1)) && options.every != 0.0, "--every", "it must be finite and above 0",
            "Give a length of model time");
    require(!options.every || options.until, "--every", "it divides a run of known length",
            "Give that length with --until");
    require(options.warmup == 0 || options.warmup < options.until.value_or(net::infinity), "--warmup",
            "it leaves nothing of the run to measure", "Make it shorter than --until");
}

experiment::Course course_of(const Study& study) {
    const RunOptions& options = study.options;
    const simulation::Timebase& timebase = study.plan->timebase;
    experiment::Course course{
        .warmup = timebase.ticks(options.warmup), .runs = options.replications, .budget = study.budget()};
    if (options.until) {
        course.limits.until = timebase.ticks(*options.until);
        if (course.limits.until >= simulation::farthest) {
            throw Error(SourcePosition::in("--until"), "it is over 10^18 times the net's shortest delay", "Give less");
        }
    }
    if (options.firings) course.limits.firings = *options.firings;
    if (options.stop_after) {
        course.limits.counted = study.plan->net->transition_names.at(options.stop_after->transition,
                                                                     SourcePosition::in("--stop-after"), "it");
        course.limits.count = options.stop_after->firings;
    }
    course.limits.on_condition = options.stop_when.has_value();
    return course;
}

Findings find(const Study& study, std::vector<IntervalResults>& intervals) {
    const RunOptions& options = study.options;
    if (!options.until && !options.stop_after && !options.stop_when && !options.firings)
        return run_without_limit(study);
    const experiment::Course course = course_of(study);
    const auto edges = options.every ? interval_edges(study, course) : std::vector<experiment::Ticks>{};
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): only must_die gives none
    Findings findings = replicate(study, course).value();
    if (options.every && !findings.partial) intervals = by_interval(study, course, edges, findings);
    return findings;
}

Results run_compiled(const Net& net, const RunOptions& options, bool infer_flow) {
    const auto compiled = std::make_shared<const net::CompiledNet>(net::compile(net, {options.stop_when, infer_flow}));
    experiment::Crew crew(options);
    const Study study{std::make_shared<const simulation::Plan>(compiled, simulation::PlanOptions{.step = options.step}),
                      options, crew};
    const bool follows = options.trace || options.departure;
    std::vector<IntervalResults> intervals;
    const Findings findings = find(study, intervals);
    if (follows) follow_first_run(study, findings.firings_of_first_run);

    Results results{.net = net.name,
                    .time_unit = net.time_unit,
                    .outcome = findings.outcome,
                    .finite = findings.evidence.finite,
                    .partial = findings.partial || ((follows || options.every) && crew.is_interrupted()),
                    .exact = findings.evidence.basis.exact,
                    .firings = findings.firings,
                    .runs = findings.runs,
                    .seed = options.seed,
                    .confidence = options.confidence,
                    .precision = options.precision,
                    .warmup = study.plan->timebase.time(findings.warmup),
                    .intervals = std::move(intervals),
                    .notes = findings.notes};
    for (const net::PlaceId place : findings.unstable) results.unstable.push_back(compiled->places[place].name);
    findings.figures(*study.plan).report(results);
    results.notes.insert(results.notes.end(), compiled->notes.begin(), compiled->notes.end());
    experiment::advise(*compiled, results);
    return results;
}

}  // namespace

Results run(const Net& given, const RunOptions& options) {
    const Flat flat(given);
    const Net& net = flat.net();
    const auto began = std::chrono::steady_clock::now();
    check(options);
    Results results;
    try {
        results = run_compiled(net, options, true);
    } catch (const simulation::TooManyTokens&) {
        // A flow that the user did not ask for must not be why the run fails.
        if (!net.flows.empty()) throw;
        results = run_compiled(net, options, false);
        results.notes.emplace_back("The net holds too many tokens at once to follow them as customers.");
    }
    results.machine_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    return results;
}

}  // namespace pnsim
