#include "experiment/long_runs.hpp"

#include <algorithm>
#include <utility>

namespace pnsim::experiment {
namespace {

using simulation::Engine;
using simulation::forever;
using simulation::Halt;
using statistics::Standing;
using Meters = simulation::Readings::Transition;

constexpr std::uint64_t least_probe = 256;
constexpr double least_share_of_a_sleeper = 0.01;
/// A slow cycle has shown its average once it has been round this often.
constexpr double rounds_in_each_run = 8;

}  // namespace

LongRuns::LongRuns(const Study& study, std::size_t count)
    : study_(study),
      plan_(*study.plan),
      engines_(count),
      standings_(count),
      cut_short_(count),
      records_(count, statistics::Record(plan_)),
      monitor_(plan_, count, study.options.precision),
      first_dues_(count) {
    for_each_run(count, [](std::size_t, Engine&) {});
}

void LongRuns::for_each_run(std::size_t count, const std::function<void(std::size_t, Engine&)>& task) {
    study_.crew.for_each(
        count,
        [&](std::size_t run) {
            if (!engines_[run]) engines_[run] = Engine::create(study_.plan, {study_.options.seed, run});
            task(run, *engines_[run]);
            standings_[run].take_from(*engines_[run]);
        },
        [&](std::size_t run, Parcel& parcel) {
            parcel(standings_[run], cut_short_[run], records_[run]);
            monitor_.carry_run(run, parcel);
        });
}

void LongRuns::charge(std::uint64_t effort, std::uint64_t firings) {
    charged_effort_ += effort;
    charged_firings_ += firings;
}

std::uint64_t LongRuns::effort() const { return own_effort() + charged_effort_; }

std::uint64_t LongRuns::own_effort() const {
    std::uint64_t effort = 0;
    for (const Standing& run : standings_) effort += run.effort;
    return effort;
}

double LongRuns::effort_left() const {
    return std::max(0.0, static_cast<double>(study_.budget()) - static_cast<double>(effort()));
}

double LongRuns::effort_per_tick() const {
    return static_cast<double>(own_effort() - warmup_effort_) / std::max(1.0, simulation::to_double(measured()));
}

std::size_t LongRuns::deaths() const {
    return static_cast<std::size_t>(std::ranges::count_if(standings_, &Standing::dead));
}

Ticks LongRuns::mean_time() const {
    Ticks sum = 0;
    for (const Standing& run : standings_) sum += run.now;
    return sum / static_cast<Ticks>(engines_.size());
}

Ticks LongRuns::probe(bool until_a_death) {
    const std::uint64_t most = study_.budget() / engines_.size();
    // A net that dies or loops before any time passes shows that in one run.
    for_each_run(1, [&](std::size_t run, Engine& engine) {
        study_.crew.advance(engine, {.until = 0, .effort = most}, &records_[run]);
    });
    if (until_a_death && deaths() > 0) return 0;
    for (std::uint64_t effort = std::max<std::uint64_t>(least_probe, 2 * std::uint64_t{plan_.transitions});;
         effort *= 2) {
        for_each_run(engines_.size(), [&](std::size_t run, Engine& engine) {
            study_.crew.advance(engine, {.effort = std::min(effort, most)}, &records_[run]);
            records_[run].harvest(engine);
        });
        Ticks least = forever;
        for (const Standing& run : standings_) {
            if (!run.dead) least = std::min(least, run.now);
        }
        if (least > 0 && effort < most) return least;
        if (effort >= most || study_.crew.is_interrupted()) return 0;
    }
}

bool LongRuns::advance(Ticks slice, std::size_t slices) {
    const auto share = static_cast<std::uint64_t>(effort_left()) / std::max<std::size_t>(1, engines_.size() - deaths());
    if (first_slice_ == 0) first_slice_ = slice;
    std::ranges::fill(cut_short_, 0);
    for_each_run(engines_.size(), [&](std::size_t run, Engine& engine) {
        const std::uint64_t cap = engine.effort() + share + (engine.death() ? 1 : 0);
        for (std::size_t i = 0; i < slices; ++i) {
            const Ticks end = engine.now() + study_.staggered(slice, run);
            const Halt halt = study_.crew.advance(engine, {.until = end, .effort = cap}, &records_[run]);
            records_[run].harvest(engine);
            if (halt == Halt::effort) {
                cut_short_[run] = 1;
                return;
            }
            monitor_.note_slice(run, records_[run]);
        }
    });
    return std::ranges::count(cut_short_, 1) == 0;
}

bool LongRuns::scout(Ticks until) const {
    bool dies = false;
    const auto look_ahead = [&](std::size_t run) {
        const auto ahead = engines_[run]->clone();
        study_.crew.advance(*ahead, {.until = until, .effort = study_.budget() / 8}, nullptr);
        dies = ahead->death().has_value();
    };
    study_.crew.for_each(1, look_ahead, [&](std::size_t, Parcel& parcel) { parcel(dies); });
    return dies;
}

void LongRuns::discard() {
    std::ranges::fill(records_, statistics::Record(plan_));
    for (std::size_t run = 0; run < engines_.size(); ++run) {
        first_dues_[run].clear();
        for (const Standing::Transition& transition : standings_[run].transitions)
            first_dues_[run].push_back(transition.due);
    }
    monitor_.clear();
    first_slice_ = 0;
    warmup_ = mean_time();
    warmup_effort_ = own_effort();
}

double LongRuns::total(net::TransitionId transition, double Meters::*meter) const {
    double sum = 0;
    for (const statistics::Record& record : records_) sum += record.readings.transitions[transition].*meter;
    return sum;
}

double LongRuns::total_time() const {
    double sum = 0;
    for (const statistics::Record& record : records_) sum += record.readings.time;
    return sum;
}

double LongRuns::mean_tokens(net::PlaceId place) const {
    double area = 0;
    for (const statistics::Record& record : records_) area += record.readings.places[place].area;
    return area / total_time();
}

double LongRuns::tokens_added(net::PlaceId place) const {
    double added = 0;
    for (const statistics::Record& record : records_) added += record.readings.places[place].added;
    return added;
}

LongRuns::Maxima LongRuns::maxima(net::PlaceId place) const {
    Maxima found{.of_all_runs = net::unlimited};
    for (const statistics::Record& record : records_) {
        const Tokens most = record.readings.places[place].max;
        found = {std::min(found.of_all_runs, most), std::max(found.of_any_run, most)};
    }
    return found;
}

double LongRuns::firings_since_start(net::TransitionId transition) const {
    double sum = 0;
    for (const Standing& run : standings_) sum += static_cast<double>(run.transitions[transition].firings);
    return sum;
}

// A time-out that is always cancelled in time would never fire, however long the run. A clock that has no memory, or
// keeps its progress, or has been running throughout, will.
std::vector<double> LongRuns::times_to_wake(net::TransitionId id) const {
    const net::Transition& transition = plan_.net->transitions[id];
    const bool gains = transition.memory == Memory::resume ||
                       (is_exponential(transition.delay.law) && transition.memory != Memory::repeat);
    std::vector<double> waits;
    for (std::size_t run = 0; run < engines_.size(); ++run) {
        const Ticks due = standings_[run].transitions[id].due;
        if (due < forever && (gains || due == first_dues_[run][id])) {
            waits.push_back(simulation::to_double(due - standings_[run].now));
        }
    }
    return waits;
}

std::optional<LongRuns::Sleeper> LongRuns::sleeper() const {
    const auto runs = static_cast<double>(engines_.size());
    const double least_busy = least_share_of_a_sleeper * runs * simulation::to_double(measured());
    std::optional<Sleeper> slowest;
    for (net::TransitionId t = 0; t < plan_.transitions; ++t) {
        if (!plan_.net->transitions[t].is_timed() || total(t, &Meters::firings) >= runs ||
            total(t, &Meters::busy) < least_busy) {
            continue;
        }
        std::vector<double> waits = times_to_wake(t);
        if (waits.empty()) continue;
        std::ranges::sort(waits);
        if (!slowest || waits[waits.size() / 2] > slowest->time_to_wake) slowest = {t, waits[waits.size() / 2]};
    }
    return slowest;
}

std::optional<net::TransitionId> LongRuns::clock_seldom_round() const {
    const auto runs = static_cast<double>(engines_.size());
    for (net::TransitionId t = 0; t < plan_.transitions; ++t) {
        const double firings = total(t, &Meters::firings);
        if (!plan_.net->transitions[t].is_timed() || firings >= rounds_in_each_run * runs) continue;
        const auto has_clock = [&](const Standing& run) { return run.transitions[t].clocks > 0; };
        const bool goes_round = firings > 0 && std::ranges::any_of(standings_, has_clock);
        if (goes_round || !times_to_wake(t).empty()) return t;
    }
    return std::nullopt;
}

bool LongRuns::something_fell_silent() const {
    for (net::TransitionId t = 0; t < plan_.transitions; ++t) {
        const auto has_fired = [&](const Standing& run) { return run.transitions[t].firings > 0; };
        if (total(t, &Meters::firings) == 0 && std::ranges::any_of(standings_, has_fired)) return true;
    }
    return false;
}

// A window is lengthened only once its first slices have proved longer than the net's memory.
statistics::Estimator::Basis LongRuns::basis() const {
    const double slices = first_slice_ > 0 ? simulation::to_double(measured() / first_slice_) : 0;
    return {.confidence = study_.options.confidence,
            .sequential = true,
            .stretches = static_cast<double>(engines_.size()) * std::max(1.0, slices)};
}

Findings LongRuns::findings() {
    Findings found{.records = std::move(records_),
                   .evidence = {.basis = basis()},
                   .partial = study_.crew.is_interrupted(),
                   .firings = charged_firings_,
                   .firings_of_first_run = standings_.front().firings,
                   .runs = engines_.size(),
                   .warmup = warmup_};
    for (const Standing& run : standings_) found.firings += run.firings;
    return found;
}

}  // namespace pnsim::experiment
