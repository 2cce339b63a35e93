// The observations that are kept of each independent replication.

#pragma once

#include <cstdint>
#include <vector>

#include "simulation/engine/engine.hpp"
#include "simulation/fast/fetch.hpp"
#include "statistics/histogram.hpp"

namespace pnsim::statistics {

using simulation::EngineTables;
using simulation::SeriesId;

/// The series of durations that a wait(...), percentile(...) or within(...) statistic is computed from.
struct Subject {
    std::vector<SeriesId> chosen;  ///< only the departures through the transition that `by=` names
    std::vector<SeriesId> all;
};

/// The subject of each statistic of the net. It is empty for a statistic that is not about durations.
[[nodiscard]] std::vector<Subject> subjects_of(const EngineTables& tables);
[[nodiscard]] double limit_in_ticks(const EngineTables& tables, const net::Statistic& within);

/// Where ReplicationData::extra_waiting has the entry for one class in a flow.
[[nodiscard]] inline std::size_t waiting_index(const net::CompiledNet& net, net::FlowId flow, std::uint32_t of_class) {
    return net.flows.size() * (1 + std::size_t{of_class}) + flow;
}

/// The durations in a place or a flow that began in the measured time, and whose end was never seen.
struct Unfinished {
    double cut_off = 0;              ///< the run ended at a limit other than time, so they were not followed further
    double censored = 0;             ///< they were followed past the end of the run, but still did not end
    double min_age = net::infinity;  ///< in ticks: each of the censored lasted longer than this
    std::size_t candidates = 0;      ///< the number of series in which they might have ended

    void add(const Unfinished& more);
};

/// All that was observed of one run, or of a group of runs. These records are independent of each other, and every
/// interval comes from the variance between them, so autocorrelation within a run cannot make an interval too narrow.
// NOLINTNEXTLINE(misc-no-recursion): a copy takes the checkpoints along, and they have none of their own.
class ReplicationData final : public simulation::DurationSink {
public:
    /// `intervals` is the number of time windows that have a record each. More windows get coarser histograms.
    explicit ReplicationData(const EngineTables& tables, std::size_t intervals = 1);

    void take(SeriesId series, std::span<const double> durations) override { histograms[series].add(durations); }
    void fetch_index(SeriesId series) const override { simulation::fetch(&histograms[series]); }
    void fetch_data(SeriesId series) const override { histograms[series].fetch_bins(); }
    void collect(simulation::Engine& engine) { engine.collect(accumulators, this); }
    /// Adds what another record has observed of the steady state. The arguments are as for Histogram::add_weighted.
    void add_weighted(const ReplicationData& other, double weight, double rounding);
    /// Notes the state in which a finite run ended.
    void end_run(const simulation::Engine& engine);
    /// How much it has observed: the number of its finite runs or, if it has none, its time.
    [[nodiscard]] double extent() const { return runs > 0 ? runs : accumulators.time; }
    /// Offers the present as a checkpoint. They are thinned out so that there are `batches` to twice as many batches
    /// between them, of about equal extent.
    void add_checkpoint(std::size_t batches);
    /// How many durations ended in the measured time, wherever they began.
    [[nodiscard]] double departures(SeriesId series) const {
        return histograms[series].count() + (extra_departures.empty() ? 0 : extra_departures[series]);
    }

    simulation::Accumulators accumulators;
    std::vector<Histogram> histograms;  ///< by series, and then one for the times at which finite runs ended

    // Sums over the finite runs.
    double runs = 0;
    double end_time = 0;
    std::vector<double> final_tokens;
    std::vector<double> final_rewards;
    std::vector<double> final_populations;

    // A run that ends at a given time has the durations that began in its measured time, whenever they ended.
    /// By series, or empty: how many more durations ended in the measured time than began in it.
    std::vector<double> extra_departures;
    /// By series, or empty. All series of a place or a flow have the same entry, since the route out is not known.
    std::vector<Unfinished> unfinished;
    /// By flow, in ticks: the total wait of the customers who arrived in the measured time, minus the time integral of
    /// the number waiting. This is the edge correction to Little's law. It is NaN if it is not known. The
    /// entries for each class follow, and count only where that of the flow is known.
    std::vector<double> extra_waiting;

    /// Earlier states of this record, with coarse histograms, on which control variates are fitted.
    std::vector<ReplicationData> checkpoints;
    double least_batch = 0;  ///< the extent that must lie between two of them
};

/// The unfinished durations of one place or flow, summed over the records.
[[nodiscard]] Unfinished unfinished_in(std::span<const ReplicationData> records, std::span<const SeriesId> series);

void serialize(Archive& archive, ReplicationData& record);

/// Adds `accumulators` to both totals, and then clears it.
void merge_into(simulation::Accumulators& accumulators, simulation::Accumulators& total,
                simulation::Accumulators& other_total);

}  // namespace pnsim::statistics
