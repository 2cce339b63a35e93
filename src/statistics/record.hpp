#pragma once

#include <cstdint>
#include <vector>

#include "simulation/engine.hpp"
#include "simulation/fetch.hpp"
#include "statistics/histogram.hpp"

namespace pnsim::statistics {

using simulation::Plan;
using simulation::SeriesId;

/// The series behind a wait(...), percentile(...) or within(...).
struct Subject {
    std::vector<SeriesId> chosen;  ///< of those who left the way that `by=` names
    std::vector<SeriesId> all;
};

/// By statistic; empty for the other kinds.
[[nodiscard]] std::vector<Subject> subjects_of(const Plan& plan);
[[nodiscard]] double limit_in_ticks(const Plan& plan, const net::Statistic& within);

/// All that was observed of one run, or of a group of runs. Records are independent of each other, and every interval
/// comes from how they differ: that is why autocorrelation within a run cannot make an interval too narrow.
class Record final : public simulation::DurationSink {
public:
    /// The more `intervals` a run has a record for, the coarser their histograms.
    explicit Record(const Plan& plan, std::size_t intervals = 1);

    void take(SeriesId series, std::span<const double> durations) override { histograms[series].add(durations); }
    void fetch_index(SeriesId series) const override { simulation::fetch(&histograms[series]); }
    void fetch_data(SeriesId series) const override { histograms[series].fetch_bins(); }
    void harvest(simulation::Engine& engine) { engine.harvest(readings, this); }
    /// Notes the state in which a finite run ended.
    void end_run(const simulation::Engine& engine);

    simulation::Readings readings;
    std::vector<Histogram> histograms;  ///< by series

    // Sums over the finite runs.
    double runs = 0;
    double end_time = 0;
    std::vector<double> final_tokens;
    std::vector<double> final_probes;
    std::vector<double> final_populations;
};

void carry(Parcel& parcel, Record& record);

/// Adds the readings to both totals, and leaves them empty.
void pour(simulation::Readings& readings, simulation::Readings& total, simulation::Readings& other_total);

}  // namespace pnsim::statistics
