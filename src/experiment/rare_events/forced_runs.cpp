#include "experiment/rare_events/forced_runs.hpp"

#include "net/expression/range.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <optional>

#include "experiment/run/single_run.hpp"
#include "support/words.hpp"

namespace pnsim::experiment {
namespace {

using TransitionMeters = simulation::Accumulators::Transition;
using statistics::Excursions;
using statistics::ReplicationData;

// Each forced run has a record of its own, so their number is bounded as that of the groups of runs is.
constexpr std::uint64_t min_forced_runs = 4;
constexpr std::uint64_t max_forced_runs = 64;
constexpr std::uint64_t runs_per_forced_run = 8;
constexpr std::uint64_t min_samples = 2;
constexpr std::uint64_t max_samples = 16;

/// The scatter of the runs accounts for a firing that they saw this often, or in a quarter of their number.
constexpr double often_in_finite_runs = 16;

double metered(std::span<const ReplicationData> records, TransitionId id, double TransitionMeters::*meter) {
    return sum_over(records, [&](const auto& record) { return record.accumulators.transitions[id].*meter; });
}

}  // namespace

ForcedRuns::ForcedRuns(const Experiment& experiment, const RunDesign& design, const Subsystems& subsystems,
                       std::span<const Ticks> period_ends, TimeWindows* windows)
    : experiment_(experiment),
      design_(design),
      subsystems_(subsystems),
      period_ends_(period_ends),
      windows_(windows),
      net_(*experiment.tables->net),
      neighbours_(net_),
      taken_(net_.transitions.size()) {}

void ForcedRuns::examine(Observations& observations, double cost) {
    const std::uint64_t affordable = std::clamp<std::uint64_t>(observations.runs / runs_per_forced_run, min_forced_runs,
                                                               max_forced_runs / experiment_.reduction_for_size());
    const std::vector<TransitionId> transitions = take_new(observations.records, affordable / min_samples);
    if (transitions.empty()) return;
    const std::size_t each = std::min(max_samples, affordable / transitions.size());
    const std::uint64_t most_effort =
        std::max(design_.budget / max_forced_runs, Cohorts::following_multiple * static_cast<std::uint64_t>(cost));
    std::vector<Sample> samples(each * transitions.size(), blank_sample());
    experiment_.workers.for_each(
        samples.size(),
        [&](std::size_t i) { make(samples[i], transitions[i / each], i % each, most_effort, observations.records); },
        [&](std::size_t i, Archive& archive) {
            archive(samples[i].happened, samples[i].ended, samples[i].expected);
            for (ReplicationData& record : samples[i].records) archive(record);
        });
    for (std::size_t i = 0; i < transitions.size() && !experiment_.workers.is_interrupted(); ++i) {
        add_excursions(transitions[i], std::span(samples).subspan(i * each, each), observations);
    }
}

ForcedRuns::Sample ForcedRuns::blank_sample() const {
    Sample sample{.records = {ReplicationData(*experiment_.tables)}};
    if (windows_ != nullptr) sample.records.resize(period_ends_.size(), windows_->blank_data());
    return sample;
}

void ForcedRuns::make(Sample& sample, TransitionId id, std::uint64_t run, std::uint64_t most_effort,
                      Records records) const {
    std::vector<ReplicationData*> parts;
    for (ReplicationData& part : std::span(sample.records).subspan(1)) parts.push_back(&part);
    std::optional<Cohorts> cohorts;
    if (!period_ends_.empty()) cohorts.emplace(experiment_, subsystems_, period_ends_, sample.records.front(), parts);
    try {
        const std::optional<Chance> chance = find_chance(id, run, most_effort, records);
        if (!chance) return;
        SingleRun forced{experiment_,   design_, subsystems_, sample.records.front(), cohorts ? &*cohorts : nullptr,
                         chance->firing};
        const SingleRun::End end = forced.make(
            *simulation::Engine::create(experiment_.tables, {experiment_.options.seed, run}), run, most_effort);
        sample.happened = true;
        sample.ended = end.stop_reason != simulation::StopReason::effort;
        sample.expected = chance->expected;
    } catch (const Error&) {
        // The model stops itself there, so this firing occurs in no run that gives figures.
        sample.happened = false;
    }
}

void ForcedRuns::add_excursions(TransitionId id, std::span<Sample> samples, Observations& observations) {
    if (std::ranges::none_of(samples, &Sample::happened)) return;
    names_.push_back(quote(net_.transitions[id].name));
    const double expected = std::ranges::max_element(samples, {}, &Sample::expected)->expected;
    const bool all_ended = std::ranges::all_of(samples, [](const Sample& one) { return one.ended || !one.happened; });
    for (std::size_t part = 0; part < samples.front().records.size(); ++part) {
        const double time = sum_over(part == 0 ? observations.records : windows_->records_in(part - 1),
                                     [](const auto& record) { return record.accumulators.time; });
        Excursions found{.kind = all_ended ? Excursions::Kind::passing : Excursions::Kind::unknown};
        if (time == 0) continue;
        found.rate = expected / time;
        for (Sample& sample : samples) {
            if (sample.happened) found.samples.push_back(std::move(sample.records[part]));
        }
        (part == 0 ? observations.dataset.excursions : windows_->excursions_in(part - 1)).push_back(std::move(found));
    }
}

std::vector<TransitionId> ForcedRuns::take_new(Records records, std::size_t most) {
    const double often = std::min(often_in_finite_runs, sum_over(records, &ReplicationData::runs) / 4);
    std::vector<std::pair<double, TransitionId>> rare;
    for (TransitionId t = 0; t < net_.transitions.size(); ++t) {
        const double firings = metered(records, t, &TransitionMeters::firings);
        if (!taken_[t] && firings < often && is_left_to_chance(t, records)) rare.emplace_back(firings, t);
    }
    std::ranges::sort(rare);
    std::vector<TransitionId> found;
    for (const auto& [firings, t] : std::span(rare).first(std::min(most, rare.size()))) {
        taken_[t] = true;
        found.push_back(t);
    }
    return found;
}

bool ForcedRuns::is_left_to_chance(TransitionId id, Records records) const {
    const net::Transition& transition = net_.transitions[id];
    if (!transition.is_timed()) {
        return !transition.weight.is(0) && std::ranges::any_of(neighbours_.rivals_of(id), [&](TransitionId rival) {
            const bool had_chances = design_.warmup > 0 || metered(records, rival, &TransitionMeters::firings) > 0;
            return had_chances && can_meet(transition, net_.transitions[rival]);
        });
    }
    const net::Delay& delay = transition.delay;
    const bool starts_at_first_argument =
        delay.law == Distribution::fixed || delay.law == Distribution::uniform || delay.law == Distribution::triangular;
    if ((starts_at_first_argument || delay.composition) && delay.is_constant() && transition.speed.is(1)) {
        const double shortest = delay.composition ? delay.composition->bounds(delay.constants().values).low
                                                  : delay.values.front().constant();
        // No run is long enough for it.
        if (shortest > 0 && experiment_.tables->timebase.ticks(shortest) > design_.limits.until) return false;
    }
    return metered(records, id, &TransitionMeters::busy) > metered(records, id, &TransitionMeters::frozen);
}

// The search starts at another time in each run, so that the forced firings are spread over the length of a run. A
// chance may come only early, as a choice at the start does, so it then searches from the beginning.
std::optional<ForcedRuns::Chance> ForcedRuns::find_chance(TransitionId id, std::uint64_t run, std::uint64_t most_effort,
                                                          Records records) const {
    const double length = sum_over(records, &ReplicationData::end_time) / sum_over(records, &ReplicationData::runs);
    const double share = std::fmod(0.25 + static_cast<double>(run) * std::numbers::phi, 1.0);
    const Ticks start = experiment_.tables->up_to_grid(simulation::rounded<Ticks>(share * length));
    Forcer forcer(neighbours_, {id}, neighbours_.disablers_of(id), true);
    for (const auto& [from, to] : {std::pair(start, design_.limits.until), std::pair(Ticks{0}, start)}) {
        const auto engine = simulation::Engine::create(experiment_.tables, {experiment_.options.seed, run});
        simulation::Limits limits = design_.limits;
        limits.until = std::min(from, design_.limits.until);
        limits.effort = most_effort;
        if (from > 0 && experiment_.workers.advance(*engine, limits, nullptr) != simulation::StopReason::until)
            continue;
        limits.until = std::min(to, design_.limits.until);
        do {
            const PlannedFiring here{id, engine->effort(), engine->now()};
            if (engine->due(id) < simulation::forever) {
                if (const auto forced = forcer.step(*engine)) return Chance{here, expected_firings(*forced, records)};
            }
            limits.effort = here.effort + 1;
        } while (limits.effort < most_effort && !experiment_.workers.is_asked_to_stop() &&
                 engine->advance(limits, nullptr) == simulation::StopReason::effort);
    }
    return std::nullopt;
}

double ForcedRuns::expected_firings(const ForcedFiring& forced, Records records) const {
    const TransitionId id = forced.transition;
    const net::Transition& transition = net_.transitions[id];
    const double measured =
        std::max(1.0, sum_over(records, &ReplicationData::end_time) -
                          sum_over(records, &ReplicationData::runs) * simulation::to_double(design_.warmup));
    const double with_warmup = std::max(1.0, sum_over(records, &ReplicationData::end_time) / measured);
    if (!transition.is_timed()) {
        double chances = sum_over(records, &ReplicationData::runs) + metered(records, id, &TransitionMeters::firings);
        for (const TransitionId rival : neighbours_.rivals_of(id))
            chances += metered(records, rival, &TransitionMeters::firings);
        return with_warmup * chances * forced.probability;
    }
    // Only a clock without memory tells its rate by the time for which it ran.
    if (!is_exponential(transition.delay.law)) return net::infinity;
    const double mean = transition.delay.is_constant() && transition.speed.is(1)
                            ? experiment_.tables->timebase.per_unit() / transition.delay.constants().rate()
                            : forced.remaining_time;
    return with_warmup * metered(records, id, &TransitionMeters::busy) / mean;
}

}  // namespace pnsim::experiment
