// Detects initialisation bias in a set of independent runs, to tell when the warm-up is over.
#pragma once

#include <cstddef>
#include <vector>

#include "statistics/figures.hpp"
#include "statistics/replication_data.hpp"

namespace pnsim::statistics {

/// Keeps the batch means of each run. A batch is one of the equal slices of the measured time. The figures are the mean
/// tokens of each place (of each group of places, in a large net) and the sojourn time completed in each flow.
/// A single run cannot tell a trend from a long excursion. Independent runs can, because they share only the trend. So
/// drift is tested by paired t-tests across runs, which are valid whatever the autocorrelation.
class WarmupDetector {
public:
    /// The outcome of the tests on the present window.
    struct Verdict {
        bool drifts = false;          ///< the early slices differ from the later ones
        bool autocorrelated = false;  ///< the batch means are so correlated that a remaining bias might not show
        bool disagree = false;        ///< the runs have settled at different means
        Trends trends;
    };

    /// Differences below a tenth of `precision` do not matter.
    WarmupDetector(const EngineTables& tables, std::size_t runs, double precision);

    void clear();
    /// Ends a slice. `record` must hold the run's observations up to now. Different runs may call this concurrently.
    void note_slice(std::size_t run, const ReplicationData& record);
    void serialize_run(std::size_t run, Archive& archive) {
        archive(runs_[run].totals, runs_[run].time, runs_[run].slices);
    }
    /// Merges neighbouring slices in pairs. Their number must be even.
    void merge_pairs();
    [[nodiscard]] std::size_t slices() const;

    /// `false_alarms` is the significance level: the probability of finding a drift in runs that have none.
    [[nodiscard]] Verdict judge(double false_alarms) const;

private:
    /// The batch means of one run.
    struct Run {
        std::vector<double> totals;  ///< by figure, up to the last slice
        double time = 0;
        std::vector<std::vector<float>> slices;  ///< by slice and figure
    };

    struct Series;
    [[nodiscard]] Series series(std::size_t figure) const;

    const EngineTables& tables_;
    double precision_;
    std::size_t group_size_;
    std::size_t groups_;
    std::vector<Run> runs_;
};

}  // namespace pnsim::statistics
