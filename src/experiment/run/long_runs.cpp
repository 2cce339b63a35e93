// Advances the runs of a steady-state simulation together, and answers questions about what they have seen.

#include "experiment/run/long_runs.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace pnsim::experiment {
namespace {

using simulation::Engine;
using simulation::forever;
using simulation::StopReason;
using statistics::RunSnapshot;
using TransitionTotals = simulation::Accumulators::Transition;

constexpr std::uint64_t min_probe = 256;
/// This much of a run's budget is kept for ending it between two firings.
constexpr std::uint64_t max_reserve = 512;
constexpr double min_share_of_a_slow_clock = 0.01;
/// A slow cycle counts as well sampled once each run has completed it this many times.
constexpr double min_cycles_per_run = 8;

}  // namespace

LongRuns::LongRuns(const Experiment& experiment, std::size_t count)
    : experiment_(experiment),
      tables_(*experiment.tables),
      engines_(count),
      snapshots_(count),
      cut_short_(count),
      records_(count, statistics::ReplicationData(tables_)),
      warmup_detector_(tables_, count, experiment.options.precision),
      controls_(experiment),
      first_dues_(count) {
    for_each_run(count, [](std::size_t, Engine&) {});
}

void LongRuns::for_each_run(std::size_t count, const std::function<void(std::size_t, Engine&)>& task) {
    experiment_.workers.for_each(
        count,
        [&](std::size_t run) {
            if (!engines_[run]) engines_[run] = Engine::create(experiment_.tables, {experiment_.options.seed, run});
            task(run, *engines_[run]);
            snapshots_[run].take_from(*engines_[run]);
        },
        [&](std::size_t run, Archive& archive) {
            archive(snapshots_[run], cut_short_[run], records_[run]);
            warmup_detector_.serialize_run(run, archive);
        });
}

void LongRuns::charge(std::uint64_t effort, std::uint64_t firings) {
    charged_effort_ += effort;
    charged_firings_ += firings;
}

std::uint64_t LongRuns::effort() const { return own_effort() + charged_effort_; }

std::uint64_t LongRuns::own_effort() const { return sum_over(snapshots_, &RunSnapshot::effort); }

double LongRuns::effort_left() const {
    return std::max(0.0, static_cast<double>(experiment_.budget()) - static_cast<double>(effort()));
}

double LongRuns::effort_per_tick() const {
    return static_cast<double>(own_effort() - warmup_effort_) / std::max(1.0, simulation::to_double(measured()));
}

std::size_t LongRuns::deaths() const {
    return static_cast<std::size_t>(std::ranges::count_if(snapshots_, &RunSnapshot::dead));
}

Ticks LongRuns::mean_time() const {
    return sum_over(snapshots_, &RunSnapshot::now) / static_cast<Ticks>(engines_.size());
}

Ticks LongRuns::probe(bool until_a_death) {
    const std::uint64_t most = experiment_.budget() / engines_.size();
    // A net that dies or loops before any time passes shows that in one run.
    for_each_run(1, [&](std::size_t run, Engine& engine) {
        experiment_.workers.advance(engine, {.until = 0, .effort = most}, &records_[run]);
    });
    if (until_a_death && deaths() > 0) return 0;
    for (std::uint64_t effort = std::max<std::uint64_t>(min_probe, 2 * std::uint64_t{tables_.transitions});;
         effort *= 2) {
        for_each_run(engines_.size(), [&](std::size_t run, Engine& engine) {
            experiment_.workers.advance(engine, {.effort = std::min(effort, most)}, &records_[run]);
            records_[run].collect(engine);
        });
        Ticks least = forever;
        for (const RunSnapshot& run : snapshots_) {
            if (!run.dead) least = std::min(least, run.now);
        }
        if (least > 0 && effort < most) return least;
        if (effort >= most || experiment_.workers.is_interrupted()) return 0;
    }
}

bool LongRuns::advance(Ticks slice, std::size_t slices) {
    const auto share = static_cast<std::uint64_t>(effort_left()) / std::max<std::size_t>(1, engines_.size() - deaths());
    if (first_slice_ == 0) first_slice_ = slice;
    std::ranges::fill(cut_short_, 0);
    for_each_run(engines_.size(), [&](std::size_t run, Engine& engine) {
        const std::uint64_t cap = engine.effort() + share + (engine.death() ? 1 : 0);
        engine.use_controls(controls_.plan());
        if (records_[run].checkpoints.empty()) controls_.end_batch(records_[run]);
        for (std::size_t i = 0; i < slices; ++i) {
            if (!advance_run(run, slice, cap, std::min(max_reserve, share / 8))) {
                cut_short_[run] = 1;
                return;
            }
            warmup_detector_.note_slice(run, records_[run]);
        }
    });
    return std::ranges::count(cut_short_, 1) == 0;
}

bool LongRuns::advance_run(std::size_t run, Ticks slice, std::uint64_t cap, std::uint64_t reserve) {
    Engine& engine = *engines_[run];
    statistics::ReplicationData& record = records_[run];
    const auto reaches = [&](Ticks until, std::uint64_t effort) {
        return experiment_.workers.advance(engine, {.until = until, .effort = effort}, &record) != StopReason::effort;
    };
    const Ticks begin = engine.now();
    const Ticks length = experiment_.staggered(slice, run);
    // Under a schedule, a batch must be whole periods, as a slice is.
    const auto batches = static_cast<Ticks>(tables_.period > 0 ? 1 : controls_.fineness());
    for (Ticks batch = 1; batch <= batches; ++batch) {
        const Ticks end = begin + length * batch / batches;
        bool whole = reaches(end, cap - reserve);
        if (!whole) {
            // A run that ended at a firing would count too many of them for its time, and would favour the markings
            // that follow one. So it goes on for a time that differs from run to run.
            const double per_firing = simulation::to_double(engine.now()) / static_cast<double>(engine.effort() + 1);
            const double part = std::fmod(static_cast<double>(run + 1) * std::numbers::sqrt2, 1.0);
            const auto more = simulation::rounded<Ticks>(part * per_firing * static_cast<double>(reserve) / 2);
            whole = reaches(std::min(end, engine.now() + more), cap) && engine.now() == end;
        }
        record.collect(engine);
        if (!whole) return false;
        controls_.end_batch(record);
    }
    return true;
}

bool LongRuns::pilot_run(Ticks until) const {
    bool dies = false;
    const auto look_ahead = [&](std::size_t run) {
        const auto ahead = engines_[run]->clone();
        experiment_.workers.advance(*ahead, {.until = until, .effort = experiment_.budget() / 8}, nullptr);
        dies = ahead->death().has_value();
    };
    experiment_.workers.for_each(1, look_ahead, [&](std::size_t, Archive& archive) { archive(dies); });
    return dies;
}

void LongRuns::discard() {
    std::ranges::fill(records_, statistics::ReplicationData(tables_));
    for (std::size_t run = 0; run < engines_.size(); ++run) {
        first_dues_[run].clear();
        for (const RunSnapshot::Transition& transition : snapshots_[run].transitions)
            first_dues_[run].push_back(transition.due);
    }
    warmup_detector_.clear();
    first_slice_ = 0;
    warmup_ = mean_time();
    warmup_effort_ = own_effort();
}

double LongRuns::total(net::TransitionId transition, double TransitionTotals::*meter) const {
    return sum_over(records_, [&](const auto& record) { return record.accumulators.transitions[transition].*meter; });
}

double LongRuns::total_time() const {
    return sum_over(records_, [](const auto& record) { return record.accumulators.time; });
}

double LongRuns::mean_tokens(net::PlaceId place) const {
    return sum_over(records_, [&](const auto& record) { return record.accumulators.places[place].area; }) /
           total_time();
}

double LongRuns::tokens_added(net::PlaceId place) const {
    return sum_over(records_, [&](const auto& record) { return record.accumulators.places[place].added; });
}

LongRuns::Maxima LongRuns::maxima(net::PlaceId place) const {
    Maxima found{.of_all_runs = net::unlimited};
    for (const statistics::ReplicationData& record : records_) {
        const Tokens most = record.accumulators.places[place].max;
        found = {std::min(found.of_all_runs, most), std::max(found.of_any_run, most)};
    }
    return found;
}

double LongRuns::firings_since_start(net::TransitionId transition) const {
    return static_cast<double>(
        sum_over(snapshots_, [&](const auto& run) { return run.transitions[transition].firings; }));
}

// A time-out that is always cancelled never fires, however long the run. A clock is sure to fire if it is memoryless,
// if it keeps its progress, or if it has been running since measuring began.
std::vector<double> LongRuns::times_to_fire(net::TransitionId id) const {
    const net::Transition& transition = tables_.net->transitions[id];
    const bool keeps_progress = transition.memory == Memory::resume ||
                                (is_exponential(transition.delay.law) && transition.memory != Memory::repeat);
    std::vector<double> waits;
    for (std::size_t run = 0; run < engines_.size(); ++run) {
        const Ticks due = snapshots_[run].transitions[id].due;
        if (due < forever && (keeps_progress || due == first_dues_[run][id])) {
            waits.push_back(simulation::to_double(due - snapshots_[run].now));
        }
    }
    return waits;
}

std::optional<LongRuns::SlowTransition> LongRuns::slow_transition() const {
    const auto runs = static_cast<double>(engines_.size());
    const double min_busy = min_share_of_a_slow_clock * runs * simulation::to_double(measured());
    std::optional<SlowTransition> slowest;
    for (net::TransitionId t = 0; t < tables_.transitions; ++t) {
        if (!tables_.net->transitions[t].is_timed() || total(t, &TransitionTotals::firings) >= runs ||
            total(t, &TransitionTotals::busy) < min_busy) {
            continue;
        }
        std::vector<double> waits = times_to_fire(t);
        if (waits.empty()) continue;
        std::ranges::sort(waits);
        if (!slowest || waits[waits.size() / 2] > slowest->time_to_fire) slowest = {t, waits[waits.size() / 2]};
    }
    return slowest;
}

std::optional<net::TransitionId> LongRuns::seldom_fired_clock() const {
    const auto runs = static_cast<double>(engines_.size());
    for (net::TransitionId t = 0; t < tables_.transitions; ++t) {
        const double firings = total(t, &TransitionTotals::firings);
        if (!tables_.net->transitions[t].is_timed() || firings >= min_cycles_per_run * runs) continue;
        const auto has_clock = [&](const RunSnapshot& run) { return run.transitions[t].clocks > 0; };
        const bool is_cycling = firings > 0 && std::ranges::any_of(snapshots_, has_clock);
        if (is_cycling || !times_to_fire(t).empty()) return t;
    }
    return std::nullopt;
}

bool LongRuns::something_fell_silent() const {
    for (net::TransitionId t = 0; t < tables_.transitions; ++t) {
        const auto has_fired = [&](const RunSnapshot& run) { return run.transitions[t].firings > 0; };
        if (total(t, &TransitionTotals::firings) == 0 && std::ranges::any_of(snapshots_, has_fired)) return true;
    }
    return false;
}

// The slices count as independent batches, since a window is lengthened only after they pass the autocorrelation test.
statistics::Estimator::Basis LongRuns::basis() const {
    const double slices = first_slice_ > 0 ? simulation::to_double(measured() / first_slice_) : 0;
    return {.confidence = experiment_.options.confidence,
            .sequential = true,
            .stretches = static_cast<double>(engines_.size()) * std::max(1.0, slices)};
}

Observations LongRuns::observations() {
    auto fit = controls_.fit(records_);
    return {.records = std::move(records_),
            .dataset = {.basis = basis(), .controls = std::move(fit)},
            .partial = experiment_.workers.is_interrupted(),
            .firings = charged_firings_ + sum_over(snapshots_, &RunSnapshot::firings),
            .firings_of_first_run = snapshots_.front().firings,
            .runs = engines_.size(),
            .warmup = warmup_};
}

}  // namespace pnsim::experiment
