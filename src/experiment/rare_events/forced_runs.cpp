#include "experiment/rare_events/forced_runs.hpp"

#include <algorithm>
#include <optional>

#include "experiment/run/single_run.hpp"
#include "support/words.hpp"

namespace pnsim::experiment {
namespace {

using statistics::Excursions;
using statistics::ReplicationData;

// Each forced run has a record of its own, so their number is bounded as that of the groups of runs is.
constexpr std::uint64_t min_forced_runs = 4;
constexpr std::uint64_t max_forced_runs = 64;
constexpr std::uint64_t runs_per_forced_run = 8;
constexpr std::uint64_t min_samples = 2;
constexpr std::uint64_t max_samples = 16;

}  // namespace

ForcedRuns::ForcedRuns(const Experiment& experiment, const RunDesign& design, const Subsystems& subsystems,
                       std::span<const Ticks> period_ends, TimeWindows* intervals)
    : experiment_(experiment),
      design_(design),
      subsystems_(subsystems),
      period_ends_(period_ends),
      windows_(intervals),
      rare_(experiment, design) {}

void ForcedRuns::examine(Observations& observations, double cost) {
    const std::uint64_t affordable = std::clamp<std::uint64_t>(observations.runs / runs_per_forced_run, min_forced_runs,
                                                               max_forced_runs / experiment_.reduction_for_size());
    const std::vector<TransitionId> transitions = rare_.take_new(observations.records, affordable / min_samples);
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
                      std::span<const ReplicationData> records) const {
    std::vector<ReplicationData*> parts;
    for (ReplicationData& part : std::span(sample.records).subspan(1)) parts.push_back(&part);
    std::optional<Cohorts> cohorts;
    if (!period_ends_.empty()) cohorts.emplace(experiment_, subsystems_, period_ends_, sample.records.front(), parts);
    try {
        const std::optional<RareFirings::Chance> chance = rare_.find_chance(id, run, most_effort, records);
        if (!chance) return;
        SingleRun forced{experiment_,   design_, subsystems_, sample.records.front(), cohorts ? &*cohorts : nullptr,
                         chance->firing};
        const SingleRun::End end = forced.make(
            *simulation::Engine::create(experiment_.tables, {experiment_.options.seed, run}), run, most_effort);
        sample.happened = true;
        sample.ended = end.stop_reason != simulation::StopReason::effort;
        sample.expected = chance->expected;
    } catch (const Error&) {
        // The model stops itself there, so no run that has figures takes this turn.
        sample.happened = false;
    }
}

void ForcedRuns::add_excursions(TransitionId id, std::span<Sample> samples, Observations& observations) {
    if (std::ranges::none_of(samples, &Sample::happened)) return;
    names_.push_back(quote(experiment_.tables->net->transitions[id].name));
    const double expected = std::ranges::max_element(samples, {}, &Sample::expected)->expected;
    const bool all_ended = std::ranges::all_of(samples, [](const Sample& one) { return one.ended || !one.happened; });
    for (std::size_t part = 0; part < samples.front().records.size(); ++part) {
        double time = 0;
        for (const ReplicationData& record : part == 0 ? observations.records : windows_->records_in(part - 1))
            time += record.accumulators.time;
        Excursions found{.kind = all_ended ? Excursions::Kind::passing : Excursions::Kind::unknown};
        if (time == 0) continue;
        found.rate = expected / time;
        for (Sample& sample : samples) {
            if (sample.happened) found.samples.push_back(std::move(sample.records[part]));
        }
        (part == 0 ? observations.dataset.excursions : windows_->excursions_in(part - 1)).push_back(std::move(found));
    }
}

}  // namespace pnsim::experiment
