// Simulates one replication and records it.

#include "experiment/run/single_run.hpp"

namespace pnsim::experiment {
namespace {

using simulation::Engine;
using simulation::StopReason;

/// Measures a run that has no time horizon. It records the durations that end after the warm-up.
StopReason measure_departures(SingleRun& run, Engine& engine, const simulation::Limits& limits) {
    const std::span<const Subsystem> subsystems =
        run.design.steady ? std::span<const Subsystem>() : run.subsystems.all();
    for (const Subsystem& one : subsystems) {
        const bool has_waited_before = one.flow != net::none && engine.now() > 0 && one.inside(engine.state()) > 0;
        if (has_waited_before) run.record.extra_waiting[one.flow] = net::not_a_number;
    }
    const StopReason stop_reason = run.forced.advance(run.experiment.workers, engine, limits, &run.record);
    run.record.collect(engine);
    run.record.end_run(engine);
    for (const Subsystem& one : subsystems) {
        const double inside = one.inside(engine.state());
        if (inside > 0) one.add_unfinished(run.record, {.cut_off = inside});
    }
    return stop_reason;
}

}  // namespace

SingleRun::End SingleRun::make(Engine& engine, std::uint64_t run, std::uint64_t most_effort) {
    simulation::Limits limits = design.limits;
    limits.effort = most_effort;
    Ticks warmup = design.warmup;
    if (design.steady) {
        warmup = experiment.staggered(warmup, run);
        limits.until = warmup + experiment.staggered(limits.until - design.warmup, run);
    }
    if (warmup > 0) {
        simulation::Limits early = limits;
        early.until = warmup;
        forced.advance(experiment.workers, engine, early, nullptr);
        simulation::Accumulators dropped(*experiment.tables);
        engine.collect(dropped, nullptr);
    }
    // Another limit may have ended the run in its warm-up.
    if (cohorts == nullptr || engine.now() < warmup) {
        const StopReason stop_reason = measure_departures(*this, engine, limits);
        return {stop_reason, engine.firings(), engine.effort()};
    }
    const StopReason stop_reason = cohorts->measure(engine, limits, forced);
    const std::uint64_t firings = engine.firings();
    if (stop_reason == StopReason::until || stop_reason == StopReason::dead)
        return {stop_reason, firings, cohorts->follow(engine, most_effort), true};
    cohorts->cut_off();
    return {stop_reason, firings, engine.effort()};
}

}  // namespace pnsim::experiment
