#include "experiment/long_runs.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

namespace pnsim::experiment {
namespace {

using simulation::Engine;
using simulation::forever;
using simulation::Halt;
using Meters = simulation::Readings::Transition;

constexpr std::uint64_t least_probe = 256;
constexpr double least_share_of_a_sleeper = 0.01;

}  // namespace

LongRuns::LongRuns(const Study& study, std::size_t count)
    : study_(study),
      plan_(*study.plan),
      engines_(count),
      records_(count, statistics::Record(plan_)),
      monitor_(plan_, count, study.options.precision),
      first_dues_(count) {
    study.crew.for_each(count, [&](std::size_t run) {
        engines_[run] = Engine::create(study.plan, {study.options.seed, run});
    });
}

std::uint64_t LongRuns::effort() const {
    std::uint64_t effort = 0;
    for (const auto& engine : engines_) effort += engine->effort();
    return effort;
}

double LongRuns::effort_left() const {
    return std::max(0.0, static_cast<double>(study_.budget()) - static_cast<double>(effort()));
}

double LongRuns::effort_per_tick() const {
    return static_cast<double>(effort() - warmup_effort_) / std::max(1.0, simulation::to_double(measured()));
}

std::size_t LongRuns::deaths() const {
    return static_cast<std::size_t>(
        std::ranges::count_if(engines_, [](const auto& e) { return e->death().has_value(); }));
}

Ticks LongRuns::mean_time() const {
    Ticks sum = 0;
    for (const auto& engine : engines_) sum += engine->now();
    return sum / static_cast<Ticks>(engines_.size());
}

Ticks LongRuns::probe(bool until_a_death) {
    const std::uint64_t most = study_.budget() / engines_.size();
    // A net that dies or loops before any time passes shows that in one run.
    study_.crew.advance(*engines_.front(), {.until = 0, .effort = most}, &records_.front());
    if (until_a_death && deaths() > 0) return 0;
    for (std::uint64_t effort = std::max<std::uint64_t>(least_probe, 2 * std::uint64_t{plan_.transitions});;
         effort *= 2) {
        study_.crew.for_each(engines_.size(), [&](std::size_t run) {
            study_.crew.advance(*engines_[run], {.effort = std::min(effort, most)}, &records_[run]);
            records_[run].harvest(*engines_[run]);
        });
        Ticks least = forever;
        for (const auto& engine : engines_) {
            if (!engine->death()) least = std::min(least, engine->now());
        }
        if (least > 0 && effort < most) return least;
        if (effort >= most || study_.crew.is_interrupted()) return 0;
    }
}

bool LongRuns::advance(Ticks slice, std::size_t slices) {
    const auto share = static_cast<std::uint64_t>(effort_left()) / std::max<std::size_t>(1, engines_.size() - deaths());
    std::atomic<bool> whole = true;
    study_.crew.for_each(engines_.size(), [&](std::size_t run) {
        Engine& engine = *engines_[run];
        const std::uint64_t cap = engine.effort() + share + (engine.death() ? 1 : 0);
        for (std::size_t i = 0; i < slices; ++i) {
            const Ticks end = engine.now() + study_.staggered(slice, run);
            const Halt halt = study_.crew.advance(engine, {.until = end, .effort = cap}, &records_[run]);
            records_[run].harvest(engine);
            if (halt == Halt::effort) {
                whole = false;
                return;
            }
            monitor_.note_slice(run, records_[run]);
        }
    });
    return whole;
}

void LongRuns::discard() {
    study_.crew.for_each(engines_.size(), [&](std::size_t run) {
        records_[run] = statistics::Record(plan_);
        first_dues_[run].resize(plan_.transitions);
        for (net::TransitionId t = 0; t < plan_.transitions; ++t) first_dues_[run][t] = engines_[run]->due(t);
    });
    monitor_.clear();
    warmup_ = mean_time();
    warmup_effort_ = effort();
}

double LongRuns::total(net::TransitionId transition, double Meters::*meter) const {
    double sum = 0;
    for (const statistics::Record& record : records_) sum += record.readings.transitions[transition].*meter;
    return sum;
}

// A time-out that is always cancelled in time is no sleeper: it would never fire, however long the run. One that has
// no memory, or keeps its progress, or has been running throughout, will.
std::optional<LongRuns::Sleeper> LongRuns::sleeper() const {
    const auto runs = static_cast<double>(engines_.size());
    const double least_busy = least_share_of_a_sleeper * runs * simulation::to_double(measured());
    std::optional<Sleeper> slowest;
    for (net::TransitionId t = 0; t < plan_.transitions; ++t) {
        const net::Transition& transition = plan_.net->transitions[t];
        if (!transition.is_timed() || total(t, &Meters::firings) >= runs || total(t, &Meters::busy) < least_busy)
            continue;
        const bool gains = transition.memory == Memory::resume ||
                           (is_exponential(transition.delay.law) && transition.memory != Memory::repeat);
        std::vector<double> waits;
        for (std::size_t run = 0; run < engines_.size(); ++run) {
            const Ticks due = engines_[run]->due(t);
            if (due < forever && (gains || due == first_dues_[run][t])) {
                waits.push_back(simulation::to_double(due - engines_[run]->now()));
            }
        }
        if (waits.empty()) continue;
        std::ranges::sort(waits);
        if (!slowest || waits[waits.size() / 2] > slowest->time_to_wake) slowest = {t, waits[waits.size() / 2]};
    }
    return slowest;
}

bool LongRuns::something_fell_silent() const {
    for (net::TransitionId t = 0; t < plan_.transitions; ++t) {
        const auto has_fired = [&](const auto& engine) {
            return engine->board().transitions[plan_.ranks[t]].firings > 0;
        };
        if (total(t, &Meters::firings) == 0 && std::ranges::any_of(engines_, has_fired)) return true;
    }
    return false;
}

statistics::Estimator::Basis LongRuns::basis() const {
    const std::size_t slices = std::clamp<std::size_t>(monitor_.slices(), 1, slices_per_window);
    return {.confidence = study_.options.confidence,
            .sequential = true,
            .stretches = static_cast<double>(engines_.size() * slices)};
}

Findings LongRuns::findings() {
    Findings found{.records = std::move(records_),
                   .evidence = {.basis = basis()},
                   .partial = study_.crew.is_interrupted(),
                   .firings_of_first_run = engines_.front()->firings(),
                   .runs = engines_.size(),
                   .warmup = warmup_};
    for (const auto& engine : engines_) found.firings += engine->firings();
    return found;
}

}  // namespace pnsim::experiment
