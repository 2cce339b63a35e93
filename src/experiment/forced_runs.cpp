#include "experiment/forced_runs.hpp"

#include <algorithm>
#include <optional>

#include "experiment/single_run.hpp"
#include "model/words.hpp"

namespace pnsim::experiment {
namespace {

using statistics::Excursions;
using statistics::Record;

// Each forced run has a record of its own, so their number is bounded as that of the groups of runs is.
constexpr std::uint64_t fewest_forced_runs = 4;
constexpr std::uint64_t most_forced_runs = 64;
constexpr std::uint64_t runs_per_forced_run = 8;
constexpr std::uint64_t fewest_samples = 2;
constexpr std::uint64_t most_samples = 16;

}  // namespace

ForcedRuns::ForcedRuns(const Study& study, const Course& course, const Subsystems& subsystems,
                       std::span<const Ticks> period_ends, Intervals* intervals)
    : study_(study),
      course_(course),
      subsystems_(subsystems),
      period_ends_(period_ends),
      intervals_(intervals),
      rare_(study, course) {}

void ForcedRuns::examine(Findings& findings, double cost) {
    const std::uint64_t affordable = std::clamp<std::uint64_t>(findings.runs / runs_per_forced_run, fewest_forced_runs,
                                                               most_forced_runs / study_.thrift());
    const std::vector<TransitionId> transitions = rare_.take_new(findings.records, affordable / fewest_samples);
    if (transitions.empty()) return;
    const std::size_t each = std::min(most_samples, affordable / transitions.size());
    const std::uint64_t most_effort =
        std::max(course_.budget / most_forced_runs, Cohorts::following_multiple * static_cast<std::uint64_t>(cost));
    std::vector<Sample> samples(each * transitions.size(), blank_sample());
    study_.crew.for_each(
        samples.size(),
        [&](std::size_t i) { make(samples[i], transitions[i / each], i % each, most_effort, findings.records); },
        [&](std::size_t i, Parcel& parcel) {
            parcel(samples[i].happened, samples[i].ended, samples[i].expected);
            for (Record& record : samples[i].records) parcel(record);
        });
    for (std::size_t i = 0; i < transitions.size() && !study_.crew.is_interrupted(); ++i) {
        add_excursions(transitions[i], std::span(samples).subspan(i * each, each), findings);
    }
}

ForcedRuns::Sample ForcedRuns::blank_sample() const {
    Sample sample{.records = {Record(*study_.plan)}};
    if (intervals_ != nullptr) sample.records.resize(period_ends_.size(), intervals_->blank_record());
    return sample;
}

void ForcedRuns::make(Sample& sample, TransitionId id, std::uint64_t run, std::uint64_t most_effort,
                      std::span<const Record> records) const {
    std::vector<Record*> parts;
    for (Record& part : std::span(sample.records).subspan(1)) parts.push_back(&part);
    std::optional<Cohorts> cohorts;
    if (!period_ends_.empty()) cohorts.emplace(study_, subsystems_, period_ends_, sample.records.front(), parts);
    try {
        const std::optional<RareFirings::Chance> chance = rare_.find_chance(id, run, most_effort, records);
        if (!chance) return;
        SingleRun forced{study_,        course_, subsystems_, sample.records.front(), cohorts ? &*cohorts : nullptr,
                         chance->firing};
        const SingleRun::End end =
            forced.make(*simulation::Engine::create(study_.plan, {study_.options.seed, run}), run, most_effort);
        sample.happened = true;
        sample.ended = end.halt != simulation::Halt::effort;
        sample.expected = chance->expected;
    } catch (const Error&) {
        // The model stops itself there, so no run that has figures takes this turn.
        sample.happened = false;
    }
}

void ForcedRuns::add_excursions(TransitionId id, std::span<Sample> samples, Findings& findings) {
    if (std::ranges::none_of(samples, &Sample::happened)) return;
    names_.push_back(quote(study_.plan->net->transitions[id].name));
    const double expected = std::ranges::max_element(samples, {}, &Sample::expected)->expected;
    const bool all_ended = std::ranges::all_of(samples, [](const Sample& one) { return one.ended || !one.happened; });
    for (std::size_t part = 0; part < samples.front().records.size(); ++part) {
        double time = 0;
        for (const Record& record : part == 0 ? findings.records : intervals_->records_in(part - 1))
            time += record.readings.time;
        Excursions found{.kind = all_ended ? Excursions::Kind::passing : Excursions::Kind::unknown};
        if (time == 0) continue;
        found.rate = expected / time;
        for (Sample& sample : samples) {
            if (sample.happened) found.samples.push_back(std::move(sample.records[part]));
        }
        (part == 0 ? findings.evidence.excursions : intervals_->excursions_in(part - 1)).push_back(std::move(found));
    }
}

}  // namespace pnsim::experiment
