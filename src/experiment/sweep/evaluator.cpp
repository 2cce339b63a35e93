// Builds the net of one point of a sweep, simulates or solves it, and judges its goals.

#include "experiment/sweep/evaluator.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "experiment/run/experiment.hpp"
#include "experiment/sweep/selection.hpp"
#include "pnsim/experiment/ranks.hpp"
#include "results/option_text.hpp"
#include "statespace/provenance.hpp"
#include "support/memory_limit.hpp"
#include "support/words.hpp"

namespace pnsim::experiment {
namespace {

/// A coarse stage also gets a smaller budget, or a point near full load would spend all of it before any is dropped.
void set_stage(RunOptions& run, int stage) {
    constexpr double least_budget = 2e6;
    const double coarseness = std::pow(3.0, -stage);
    run.precision *= coarseness;
    if (stage >= 0 || run.until || run.firings || run.stop_after || run.stop_when) return;
    const auto budget = static_cast<double>(run.budget.value_or(RunOptions::default_budget));
    if (budget > least_budget)
        run.budget = static_cast<std::uint64_t>(std::max(least_budget, budget / (coarseness * coarseness)));
}

SolveOptions solve_options(const RunOptions& run) {
    if (run.stop_after || run.firings || run.step > 0 || run.warmup > 0) {
        throw Error(SourcePosition::in("`SweepOptions::exact`"),
                    "a Markov chain knows nothing of `RunOptions::stop_after`, `RunOptions::firings`, "
                    "`RunOptions::step` or `RunOptions::warmup`",
                    "Leave them out, or simulate");
    }
    return {run.until, run.stop_when};
}

GoalVerdict verdict_on(const std::vector<Goal>& goals, const Results& results) {
    if (results.partial) return GoalVerdict::undecided;
    GoalVerdict worst = GoalVerdict::met;
    for (const Goal& goal : goals) worst = std::max(worst, goal.verdict(results));
    return worst;
}

}  // namespace

Diagnostic Evaluator::fault_at(std::size_t point, const Error& error) const {
    const std::string label = SweepResults{points_.factors()}.label({points_.values(point)});
    return error.diagnostic().after("with " + printable(label) + ": ");
}

SweepPoint Evaluator::invalid(std::size_t point, const Diagnostic& fault, Provenance provenance) const {
    SweepPoint found{.values = points_.values(point)};
    found.results.outcome = Outcome::invalid;
    found.results.notes = {Note(fault)};
    found.results.provenance = std::move(provenance);
    if (!options_.goals.empty() || !options_.subject_to.empty()) found.goal = GoalVerdict::undecided;
    return found;
}

Evaluator::Setup Evaluator::set_up(std::size_t point) const try {
    Setup setup{{points_.net_at(point), options_.run}};
    auto& [net, run] = setup.trial;
    if (options_.prepare) options_.prepare(net, run);
    run.trace = nullptr;
    run.departure = nullptr;
    run.progress = nullptr;
    run.ranks = nullptr;
    for (const std::string& measure : options_.shown)
        require_measure(net, measure, SourcePosition::in("`SweepOptions::shown`"));
    if (!options_.fit.empty()) require_measure(net, options_.fit, SourcePosition::in("`SweepOptions::fit`"));
    for (const std::string& goal : options_.goals) setup.goals.emplace_back(goal, net);
    const std::optional<Objective> objective = objective_of(options_);
    if (objective)
        require_measure(
            net, objective->measure,
            SourcePosition::in(objective->maximize ? "`SweepOptions::maximize`" : "`SweepOptions::minimize`"));
    for (const std::string& goal : options_.subject_to)
        setup.goals.emplace_back(goal, net, SourcePosition::in("`SweepOptions::subject_to`"));
    setup.provenance = options_.exact ? statespace::provenance_of(net, solve_options(run)) : provenance_of(net, run);
    OptionText all{setup.provenance.options};
    if (options_.exact) all.key("exact");
    for (const std::string& goal : options_.goals) all.words("first", goal);
    if (objective) all.words(objective->maximize ? "maximize" : "minimize", objective->measure);
    for (const std::string& goal : options_.subject_to) all.words("subject-to", goal);
    setup.provenance.options = all.text;
    return setup;
} catch (const Error& error) {
    throw Error(fault_at(point, error));
}

std::optional<SweepPoint> Evaluator::evaluate(std::size_t point, int stage, const Means& means) {
    std::optional<Setup> setup;
    Diagnostic fault;
    try {
        setup = set_up(point);
    } catch (const Error& error) {
        fault = error.diagnostic();
    }
    // Ranks that share the runs of a point must all skip it, or none.
    if (means.ranks != nullptr) require_agreement(*means.ranks, setup ? setup->provenance : Provenance{});
    if (!setup) return invalid(point, fault, {.version = std::string(version())});
    try {
        set_stage(setup->trial.options, stage);
        return measured(point, *setup, means);
    } catch (const Error& error) {
        return invalid(point, fault_at(point, error), setup->provenance);
    }
}

std::optional<SweepPoint> Evaluator::measured(std::size_t point, Setup& setup, const Means& means) {
    RunOptions& run = setup.trial.options;
    run.threads = means.threads;
    run.ranks = means.ranks;
    run.stop = means.stop;
    run.progress = means.progress;
    Workers workers(run, means.spare);
    std::vector<statistics::PrecisionTarget> precision_targets;
    for (const Goal& goal : setup.goals) precision_targets.push_back(goal.precision_target());
    SweepPoint found{.values = points_.values(point)};
    const Results& results = found.results;
    for (int refinement = 0; refinement <= max_refinements; ++refinement, run.precision /= 3) {
        found.results = options_.exact ? solved(setup.trial, means)
                                       : run_flat(setup.trial.net, run, {workers, true, precision_targets});
        if (results.partial && workers.is_interrupted()) return std::nullopt;
        if (!setup.goals.empty()) found.goal = verdict_on(setup.goals, results);
        // More runs cannot give a value to a mean whose durations are censored.
        const bool lacks_value = results.finite && std::ranges::any_of(setup.goals, [&](const Goal& goal) {
                                     return !results.measure(goal.precision_target().measure).has_value();
                                 });
        const bool at_its_limit = lacks_value || options_.exact || results.exact || results.partial ||
                                  run.replications || results.outcome == Outcome::imprecise;
        // With an objective, a close call matters only if the point may be the best, which Selection decides.
        if (found.goal != GoalVerdict::undecided || at_its_limit || options_.goals.empty()) break;
    }
    found.results.provenance = std::move(setup.provenance);
    return found;
}

// The ranks on one machine share its memory equally, and so do the chains that one rank solves at the same time. A
// chain that reaches a limit is tried again alone, with all the memory of the rank.
Results Evaluator::solved(const Trial& trial, const Means& means) {
    SolveOptions options = solve_options(trial.options);
    const Ranks* const ranks = options_.run.ranks;
    const std::uint64_t bytes = default_memory_limit() / (ranks != nullptr ? ranks->neighbours() : 1);
    if (means.rivals > 1) {
        const std::shared_lock lock(memory_);
        options.limits = {.most_bytes = bytes / means.rivals, .threads = means.threads, .stop = means.stop};
        Results results = solve(trial.net, options);
        if (!results.partial || means.stop.stop_requested()) return results;
    }
    const std::scoped_lock lock(memory_);
    options.limits = {.most_bytes = bytes, .threads = means.threads * means.rivals, .stop = means.stop};
    return solve(trial.net, options);
}

}  // namespace pnsim::experiment
