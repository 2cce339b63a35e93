#include "experiment/intervals.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace pnsim::experiment {
namespace {

using simulation::Engine;
using simulation::Halt;
using simulation::SeriesId;
using statistics::Record;

/// Intervals times nodes; each has a record for every group of runs.
constexpr std::size_t most_cells = 100'000;
constexpr std::size_t most_groups = 32;
constexpr std::size_t fewest_groups = 8;

/// Files each duration under the interval in which it began. An interval includes its end, as a run does.
class Sorter final : public simulation::DurationSink {
public:
    Sorter(const Engine& engine, const std::vector<Ticks>& edges, std::vector<std::vector<Record>>& records,
           std::size_t group, Record& whole)
        : engine_(engine),
          edges_(edges),
          records_(records),
          group_(group),
          whole_(whole),
          blocks_(whole.histograms.size()) {}

    void take(SeriesId series, std::span<const double> durations) override {
        const Ticks began = time_ago(engine_, durations.front());
        if (began <= edges_.front() && edges_.front() > 0) return whole_.take(series, durations);
        Block& block = blocks_[series];
        const bool belongs = began > edges_[block.interval] && began <= edges_[block.interval + 1];
        if (!belongs || block.durations.size() >= longest_block) {
            file(series);
            const auto end = std::lower_bound(edges_.begin() + 1, edges_.end(), began);
            block.interval = static_cast<std::size_t>(end - edges_.begin()) - 1;
        }
        for (const double duration : durations) block.durations.push_back(duration);
    }

    void flush() {
        for (SeriesId series = 0; series < blocks_.size(); ++series) file(series);
    }

private:
    /// Durations of one series that began in one interval. A histogram takes many far faster than one at a time.
    struct Block {
        std::size_t interval = 0;
        std::vector<double> durations;
    };
    static constexpr std::size_t longest_block = 64;

    void file(SeriesId series) {
        auto& [interval, durations] = blocks_[series];
        if (durations.empty()) return;
        whole_.take(series, durations);
        records_[interval][group_].take(series, durations);
        durations.clear();
    }

    const Engine& engine_;
    const std::vector<Ticks>& edges_;
    std::vector<std::vector<Record>>& records_;
    std::size_t group_;
    Record& whole_;
    std::vector<Block> blocks_;  ///< by series
};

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
    const std::size_t affordable = std::bit_floor(most_cells / (records_.size() * nodes + 1));
    groups_ = std::min(whole_groups, std::clamp(affordable, fewest_groups, most_groups));
}

void Intervals::open(std::size_t groups) {
    const Record blank(*study_.plan, records_.size());
    for (std::vector<Record>& interval : records_) interval.resize(groups, blank);
}

Halt Intervals::advance(Engine& engine, simulation::Limits limits, std::uint64_t run, Record& whole) {
    const std::size_t group = run % groups_;
    Sorter sorter(engine, edges_, records_, group, whole);
    simulation::Readings readings(*study_.plan);
    Halt halt = Halt::until;
    for (std::size_t i = 0; i < records_.size() && (halt == Halt::until || halt == Halt::dead); ++i) {
        limits.until = edges_[i + 1];
        halt = study_.crew.advance(engine, limits, &sorter);
        engine.harvest(readings, &sorter);
        statistics::pour(readings, records_[i][group].readings, whole.readings);
        records_[i][group].end_run(engine);
    }
    sorter.flush();
    return halt;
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
