// Watches independent runs slice by slice, to tell when the warm-up is over.
#pragma once

#include <cstddef>
#include <vector>

#include "statistics/figures.hpp"
#include "statistics/replication_data.hpp"

namespace pnsim::statistics {

/// Keeps, for each run and each equal slice of the measured time, the mean tokens of each place (of each group of
/// neighbours, in a large net) and the sojourn time completed in each flow.
///
/// A single run cannot tell a trend from a long excursion; independent runs can, because they share the first and not
/// the second. So the tests here are paired t-tests across runs, exact whatever the autocorrelation.
class WarmupDetector {
public:
    struct Verdict {
        bool drifts = false;          ///< the early slices differ from the later ones
        bool autocorrelated = false;  ///< something moves so slowly that a remaining bias might not show
        bool disagree = false;        ///< the runs have settled in different places
        Trends trends;
    };

    /// Differences below a tenth of `precision` do not matter.
    WarmupDetector(const EngineTables& tables, std::size_t runs, double precision);

    void clear();
    /// `record` is the run's, with the slice just harvested. Different runs may be noted at once.
    void note_slice(std::size_t run, const ReplicationData& record);
    void serialize_run(std::size_t run, Archive& archive) {
        archive(runs_[run].totals, runs_[run].time, runs_[run].slices);
    }
    /// Halves the number of slices, which must be even.
    void merge_pairs();
    [[nodiscard]] std::size_t slices() const;

    /// `false_alarms` is the chance of seeing a drift in runs that have none.
    [[nodiscard]] Verdict judge(double false_alarms) const;

private:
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
