#include "experiment/single_run.hpp"

namespace pnsim::experiment {
namespace {

using simulation::Engine;
using simulation::Halt;

/// For a run that no time ends. Its durations are those that end after the warm-up.
Halt measure_departures(SingleRun& run, Engine& engine, const simulation::Limits& limits) {
    const std::span<const Subsystem> subsystems =
        run.course.steady ? std::span<const Subsystem>() : run.subsystems.all();
    for (const Subsystem& one : subsystems) {
        const bool has_waited_before = one.flow != net::none && engine.now() > 0 && one.inside(engine.board()) > 0;
        if (has_waited_before) run.record.extra_waiting[one.flow] = net::not_a_number;
    }
    const Halt halt = run.forced.advance(run.study.crew, engine, limits, &run.record);
    run.record.harvest(engine);
    run.record.end_run(engine);
    for (const Subsystem& one : subsystems) {
        const double inside = one.inside(engine.board());
        if (inside > 0) one.add_unfinished(run.record, {.cut_off = inside});
    }
    return halt;
}

}  // namespace

SingleRun::End SingleRun::make(Engine& engine, std::uint64_t run, std::uint64_t most_effort) {
    simulation::Limits limits = course.limits;
    limits.effort = most_effort;
    Ticks warmup = course.warmup;
    if (course.steady) {
        warmup = study.staggered(warmup, run);
        limits.until = warmup + study.staggered(limits.until - course.warmup, run);
    }
    if (warmup > 0) {
        simulation::Limits early = limits;
        early.until = warmup;
        forced.advance(study.crew, engine, early, nullptr);
        simulation::Readings dropped(*study.plan);
        engine.harvest(dropped, nullptr);
    }
    // Another limit may have ended the run in its warm-up.
    if (cohorts == nullptr || engine.now() < warmup) {
        const Halt halt = measure_departures(*this, engine, limits);
        return {halt, engine.firings(), engine.effort()};
    }
    const Halt halt = cohorts->measure(engine, limits, forced);
    const std::uint64_t firings = engine.firings();
    if (halt == Halt::until || halt == Halt::dead) return {halt, firings, cohorts->follow(engine, most_effort), true};
    cohorts->cut_off();
    return {halt, firings, engine.effort()};
}

}  // namespace pnsim::experiment
