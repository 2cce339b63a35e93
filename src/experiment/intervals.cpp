#include "experiment/intervals.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace pnsim::experiment {
namespace {

using statistics::Record;

/// Intervals times nodes; each has a record for every group of runs.
constexpr std::size_t most_cells = 100'000;
constexpr std::size_t most_groups = 32;
constexpr std::size_t fewest_groups = 8;

}  // namespace

Intervals::Intervals(const Study& study, const Course& course, std::size_t whole_groups)
    : study_(study), edges_{course.warmup} {
    const Ticks length = study.plan->timebase.ticks(study.options.every.value_or(0));
    const std::size_t nodes = study.plan->transitions + study.plan->net->places.size();
    const std::size_t most = std::max<std::size_t>(2, most_cells / (nodes + 1));
    if (length <= 0 || (course.limits.until - course.warmup - 1) / length >= most) {
        throw Error(SourcePosition::in("--every"),
                    "it makes more than " + std::to_string(most) + " intervals, the most for a net of this size",
                    "Give a longer interval, or a shorter run");
    }
    do {
        edges_.push_back(std::min(course.limits.until, edges_.back() + length));
    } while (edges_.back() < course.limits.until);
    records_.resize(edges_.size() - 1);
    excursions_.resize(records_.size());
    const std::size_t affordable = std::bit_floor(most_cells / (records_.size() * nodes + 1));
    groups_ = std::min(whole_groups, std::clamp(affordable, fewest_groups, most_groups));
}

void Intervals::open(std::size_t groups) {
    const Record blank = blank_record();
    for (std::vector<Record>& interval : records_) interval.resize(groups, blank);
}

std::vector<Record*> Intervals::records_of(std::uint64_t run) {
    std::vector<Record*> found;
    found.reserve(records_.size());
    for (std::vector<Record>& interval : records_) found.push_back(&interval[run % groups_]);
    return found;
}

void Intervals::carry_group(std::size_t group, Parcel& parcel) {
    for (std::vector<Record>& interval : records_) parcel(interval[group]);
}

std::vector<IntervalResults> Intervals::figures(statistics::Evidence evidence) const {
    const simulation::Plan& plan = *study_.plan;
    std::vector<IntervalResults> found;
    for (std::size_t i = 0; i < records_.size(); ++i) {
        if (std::ranges::all_of(records_[i], [](const Record& record) { return record.runs == 0; })) break;
        evidence.records = records_[i];
        evidence.excursions = excursions_[i];
        Results all;
        statistics::Figures(plan, evidence).report(all);
        // Little's law does not hold for a stretch that tokens cross into and out of.
        for (PlaceResults& place : all.places) {
            if (!place.wait || place.wait->spread) continue;
            place.wait->mean = {};
            for (WayOutResults& way : place.ways_out) way.wait = {};
        }
        found.push_back({plan.timebase.time(edges_[i]), plan.timebase.time(edges_[i + 1]),
                         std::move(static_cast<Breakdown&>(all))});
    }
    return found;
}

}  // namespace pnsim::experiment
