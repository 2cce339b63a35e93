// Lays out the time windows of a run, and estimates the figures of each.

#include "experiment/run/time_windows.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace pnsim::experiment {
namespace {

using statistics::ReplicationData;

/// The limit on windows times nodes, since each such cell takes memory for every group of runs.
constexpr std::size_t max_cells = 100'000;
constexpr std::size_t max_groups = 32;
constexpr std::size_t min_groups = 8;

}  // namespace

TimeWindows::TimeWindows(const Experiment& experiment, const RunDesign& design, std::size_t whole_groups)
    : experiment_(experiment), edges_{design.warmup} {
    const Ticks length = experiment.tables->timebase.ticks(experiment.options.every.value_or(0));
    const std::size_t nodes = experiment.tables->transitions + experiment.tables->net->places.size();
    const std::size_t most = std::max<std::size_t>(2, max_cells / (nodes + 1));
    if (length <= 0 || (design.limits.until - design.warmup - 1) / length >= most) {
        throw Error(SourcePosition::in("`RunOptions::every`"),
                    "it makes more than " + std::to_string(most) + " intervals, the most for a net of this size",
                    "Give a longer interval, or a shorter run");
    }
    do {
        edges_.push_back(std::min(design.limits.until, edges_.back() + length));
    } while (edges_.back() < design.limits.until);
    records_.resize(edges_.size() - 1);
    excursions_.resize(records_.size());
    const std::size_t affordable = std::bit_floor(max_cells / (records_.size() * nodes + 1));
    groups_ = std::min(whole_groups, std::clamp(affordable, min_groups, max_groups));
}

void TimeWindows::open(std::size_t groups) {
    const ReplicationData blank = blank_data();
    for (std::vector<ReplicationData>& interval : records_) interval.resize(groups, blank);
}

std::vector<ReplicationData*> TimeWindows::records_of(std::uint64_t run) {
    std::vector<ReplicationData*> found;
    found.reserve(records_.size());
    for (std::vector<ReplicationData>& interval : records_) found.push_back(&interval[run % groups_]);
    return found;
}

void TimeWindows::serialize_group(std::size_t group, Archive& archive) {
    for (std::vector<ReplicationData>& interval : records_) archive(interval[group]);
}

std::vector<IntervalResults> TimeWindows::figures(statistics::Dataset dataset) const {
    const simulation::EngineTables& tables = *experiment_.tables;
    std::vector<IntervalResults> found;
    dataset.split = {};  // Those estimates are of whole runs.
    for (std::size_t i = 0; i < records_.size(); ++i) {
        if (std::ranges::all_of(records_[i], [](const ReplicationData& record) { return record.runs == 0; })) break;
        dataset.records = records_[i];
        dataset.excursions = excursions_[i];
        Results all;
        statistics::Figures(tables, dataset).report(all);
        // Little's law does not hold for a window whose edges tokens cross.
        for (PlaceResults& place : all.places) {
            if (!place.wait || place.wait->spread) continue;
            place.wait->mean = {};
            for (WayOutResults& way : place.ways_out) way.wait = {};
        }
        found.push_back({tables.timebase.time(edges_[i]), tables.timebase.time(edges_[i + 1]),
                         std::move(static_cast<Breakdown&>(all))});
    }
    return found;
}

}  // namespace pnsim::experiment
