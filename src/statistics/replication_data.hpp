#pragma once

#include <cstdint>
#include <vector>

#include "simulation/engine/engine.hpp"
#include "simulation/fast/fetch.hpp"
#include "statistics/histogram.hpp"

namespace pnsim::statistics {

using simulation::EngineTables;
using simulation::SeriesId;

/// The series behind a wait(...), percentile(...) or within(...).
struct Subject {
    std::vector<SeriesId> chosen;  ///< of those who left the way that `by=` names
    std::vector<SeriesId> all;
};

/// By statistic; empty for the other kinds.
[[nodiscard]] std::vector<Subject> subjects_of(const EngineTables& tables);
[[nodiscard]] double limit_in_ticks(const EngineTables& tables, const net::Statistic& within);

/// The durations in a place or a flow that began in the measured time, and whose end was never seen.
struct Unfinished {
    double cut_off = 0;              ///< by a limit other than time, after which nobody is followed
    double censored = 0;             ///< followed in vain
    double min_age = net::infinity;  ///< in ticks: each of the censored lasted longer than this
    std::size_t candidates = 0;      ///< how many series they might have ended in

    void add(const Unfinished& more);
};

/// All that was observed of one run, or of a group of runs. Records are independent of each other, and every interval
/// comes from how they differ: that is why autocorrelation within a run cannot make an interval too narrow.
class ReplicationData final : public simulation::DurationSink {
public:
    /// The more `intervals` a run has a record for, the coarser their histograms.
    explicit ReplicationData(const EngineTables& tables, std::size_t intervals = 1);

    void take(SeriesId series, std::span<const double> durations) override { histograms[series].add(durations); }
    void fetch_index(SeriesId series) const override { simulation::fetch(&histograms[series]); }
    void fetch_data(SeriesId series) const override { histograms[series].fetch_bins(); }
    void collect(simulation::Engine& engine) { engine.collect(accumulators, this); }
    /// Notes the state in which a finite run ended.
    void end_run(const simulation::Engine& engine);
    /// How many durations ended in the measured time, wherever they began.
    [[nodiscard]] double departures(SeriesId series) const {
        return histograms[series].count() + (extra_departures.empty() ? 0 : extra_departures[series]);
    }

    simulation::Accumulators accumulators;
    std::vector<Histogram> histograms;  ///< by series

    // Sums over the finite runs.
    double runs = 0;
    double end_time = 0;
    std::vector<double> final_tokens;
    std::vector<double> final_rewards;
    std::vector<double> final_populations;

    // A run that ends at a given time has the durations that began in its measured time, whenever they ended.
    /// By series, or empty: how many more durations ended in the measured time than began in it.
    std::vector<double> extra_departures;
    /// By series, or empty. Each series of a place or a flow has the same, because any might have been theirs.
    std::vector<Unfinished> unfinished;
    /// By flow, in ticks: how much longer the customers who arrived in the measured time waited in all than the area
    /// under the number waiting says. NaN if that is not known.
    std::vector<double> extra_waiting;
};

/// Summed over the records. The series must be of one place or flow.
[[nodiscard]] Unfinished unfinished_in(std::span<const ReplicationData> records, std::span<const SeriesId> series);

void serialize(Archive& archive, ReplicationData& record);

/// Adds the readings to both totals, and leaves them empty.
void merge_into(simulation::Accumulators& accumulators, simulation::Accumulators& total,
                simulation::Accumulators& other_total);

}  // namespace pnsim::statistics
