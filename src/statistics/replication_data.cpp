// Sets up, accumulates and serializes the observations of a replication.

#include "statistics/replication_data.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "simulation/engine/customer_tables.hpp"
#include "statistics/sums.hpp"

namespace pnsim::statistics {
namespace {

/// A net with few series gets bins about 1% wide. A large net gets coarser bins, to save memory and cache.
unsigned bits_for(std::size_t series) {
    if (series <= 64) return 6;
    return series <= 4096 ? 4 : 2;
}

using statistics::add;

void add(simulation::Accumulators& total, const simulation::Accumulators& part, double weight = 1) {
    const auto& [time, lateness, places, transitions, flows, removed, offered, reward_areas, markings, tallies,
                 controls] = part;
    total.time += weight * time;
    total.lateness += weight * lateness;
    for (std::size_t p = 0; p < places.size(); ++p) {
        auto& sum = total.places[p];
        sum = {sum.area + weight * places[p].area, sum.added + weight * places[p].added,
               std::max(sum.max, places[p].max)};
    }
    for (std::size_t t = 0; t < transitions.size(); ++t) {
        const auto& [firings, busy, frozen, blocked, lost] = transitions[t];
        auto& sum = total.transitions[t];
        sum = {sum.firings + weight * firings, sum.busy + weight * busy, sum.frozen + weight * frozen,
               sum.blocked + weight * blocked, sum.lost + weight * lost};
    }
    for (std::size_t f = 0; f < flows.size(); ++f) {
        add(total.flows[f].time_with, flows[f].time_with, weight);
        total.flows[f].lost += weight * flows[f].lost;
    }
    add(total.removed, removed, weight);
    add(total.offered, offered, weight);
    add(total.reward_areas, reward_areas, weight);
    total.markings.looks += weight * markings.looks;
    total.markings.time_with.resize(std::max(total.markings.time_with.size(), markings.time_with.size()));
    for (std::size_t p = 0; p < markings.time_with.size(); ++p)
        add(total.markings.time_with[p], markings.time_with[p], weight);
    add(total.tallies, tallies, weight);
    add(total.controls, controls, weight);
}

void serialize_without_checkpoints(Archive& archive, ReplicationData& record) {
    auto& [time, lateness, places, transitions, flows, removed, offered, reward_areas, markings, tallies, controls] =
        record.accumulators;
    archive(time, lateness, places, transitions, removed, offered, reward_areas, markings.time_with, markings.looks,
            tallies, controls);
    for (auto& [time_with, lost] : flows) archive(time_with, lost);
    archive(record.histograms, record.runs, record.end_time, record.final_tokens, record.final_rewards,
            record.final_populations, record.extra_departures, record.unfinished, record.extra_waiting);
}

/// The large members are set aside while the rest is copied.
ReplicationData checkpoint_of(ReplicationData& record) {
    auto checkpoints = std::exchange(record.checkpoints, {});
    auto histograms = std::exchange(record.histograms, {});
    auto markings = std::exchange(record.accumulators.markings, {});
    ReplicationData checkpoint = record;
    checkpoint.histograms.reserve(histograms.size());
    for (const Histogram& histogram : histograms) checkpoint.histograms.push_back(histogram.coarsened());
    record.checkpoints = std::move(checkpoints);
    record.histograms = std::move(histograms);
    record.accumulators.markings = std::move(markings);
    return checkpoint;
}

}  // namespace

std::vector<Subject> subjects_of(const EngineTables& tables) {
    const std::vector<net::Statistic>& statistics = tables.net->statistics;
    std::multimap<net::PlaceId, std::size_t> of_place;
    std::multimap<net::FlowId, std::size_t> of_flow;
    for (std::size_t i = 0; i < statistics.size(); ++i) {
        if (statistics[i].place != net::none) of_place.emplace(statistics[i].place, i);
        if (statistics[i].flow != net::none) of_flow.emplace(statistics[i].flow, i);
    }
    std::vector<Subject> subjects(statistics.size());
    const auto add = [&](const auto& askers, net::TransitionId way, SeriesId whole) {
        for (auto asker = askers.first; asker != askers.second; ++asker) {
            SeriesId series = whole;
            if (statistics[asker->second].where) {
                series = std::ranges::find(tables.customers->probes[whole], asker->second,
                                           &simulation::DurationProbe::statistic)
                             ->series;
            }
            subjects[asker->second].all.push_back(series);
            if (statistics[asker->second].leaves_by(way)) subjects[asker->second].chosen.push_back(series);
        }
    };
    for (const simulation::Outlet& outlet : tables.outlets) {
        add(of_place.equal_range(outlet.place), outlet.transition, outlet.series);
    }
    for (const simulation::Gate& exit : tables.exits) add(of_flow.equal_range(exit.flow), exit.transition, exit.series);
    return subjects;
}

double limit_in_ticks(const EngineTables& tables, const net::Statistic& within) {
    return within.argument < 0 ? -1 : simulation::to_double(tables.timebase.ticks(within.argument));
}

void Unfinished::add(const Unfinished& more) {
    cut_off += more.cut_off;
    censored += more.censored;
    min_age = std::min(min_age, more.min_age);
    candidates = std::max(candidates, more.candidates);
}

ReplicationData::ReplicationData(const EngineTables& tables, std::size_t intervals)
    : accumulators(tables),
      histograms(tables.series + 1, Histogram(bits_for(tables.series * intervals))),
      final_tokens(tables.net->shown_places()),
      final_rewards(tables.rewards.size()),
      final_populations(tables.net->flows.size()),
      extra_waiting(tables.net->flows.size() * (1 + tables.net->classes.size())) {
    // Sojourn times get finer bins, because they are the main result, and in a long line they vary little.
    const Histogram fine(bits_for((tables.entrances.size() + tables.exits.size()) * intervals) + 1);
    for (const simulation::Gate& gate : tables.entrances) histograms[gate.series] = fine;
    for (const simulation::Gate& gate : tables.exits) histograms[gate.series] = fine;
    histograms.back() = Histogram(bits_for(intervals));
    const std::vector<Subject> subjects = subjects_of(tables);
    for (std::size_t i = 0; i < subjects.size(); ++i) {
        const net::Statistic& statistic = tables.net->statistics[i];
        if (statistic.kind != net::Statistic::Kind::within) continue;
        for (const SeriesId series : subjects[i].chosen) {
            histograms[series].add_limit(limit_in_ticks(tables, statistic));
        }
    }
}

void ReplicationData::add_weighted(const ReplicationData& other, double weight, double rounding) {
    add(accumulators, other.accumulators, weight);
    for (std::size_t i = 0; i < histograms.size(); ++i)
        histograms[i].add_weighted(other.histograms[i], weight, rounding);
}

void ReplicationData::end_run(const simulation::Engine& engine) {
    const simulation::SimulationState& run_state = engine.state();
    ++runs;
    const double end = simulation::to_double(engine.death().value_or(engine.now()));
    end_time += end;
    histograms.back().add({&end, 1});
    for (std::size_t p = 0; p < final_tokens.size(); ++p)
        final_tokens[p] += static_cast<double>(run_state.places[p].tokens);
    for (std::size_t i = 0; i < final_rewards.size(); ++i) final_rewards[i] += run_state.rewards[i].level;
    for (std::size_t f = 0; f < final_populations.size(); ++f) {
        final_populations[f] += static_cast<double>(run_state.populations[f].customers);
    }
}

void ReplicationData::add_checkpoint(std::size_t batches) {
    if (checkpoints.size() > 2 * batches) {
        for (std::size_t i = 1; i <= batches; ++i) checkpoints[i] = std::move(checkpoints[2 * i]);
        checkpoints.erase(checkpoints.begin() + static_cast<std::ptrdiff_t>(batches) + 1, checkpoints.end());
        least_batch =
            0.99 * (checkpoints.back().extent() - checkpoints.front().extent()) / static_cast<double>(batches);
    }
    if (!checkpoints.empty() && extent() - checkpoints.back().extent() < least_batch) return;
    ReplicationData checkpoint = checkpoint_of(*this);
    checkpoints.push_back(std::move(checkpoint));
}

Unfinished unfinished_in(std::span<const ReplicationData> records, std::span<const SeriesId> series) {
    Unfinished total;
    for (const ReplicationData& record : records) {
        if (!record.unfinished.empty() && !series.empty()) total.add(record.unfinished[series.front()]);
    }
    return total;
}

void serialize(Archive& archive, ReplicationData& record) {
    serialize_without_checkpoints(archive, record);
    std::size_t count = record.checkpoints.size();
    archive(count, record.least_batch);
    if (count != record.checkpoints.size()) record.checkpoints.assign(count, checkpoint_of(record));
    for (ReplicationData& checkpoint : record.checkpoints) serialize_without_checkpoints(archive, checkpoint);
}

void merge_into(simulation::Accumulators& accumulators, simulation::Accumulators& total,
                simulation::Accumulators& other_total) {
    add(total, accumulators);
    add(other_total, accumulators);
    accumulators.clear();
}

}  // namespace pnsim::statistics
