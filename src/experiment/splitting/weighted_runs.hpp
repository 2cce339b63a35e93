// Gives all the figures of a steady state that rare jams or failures weigh on, from runs in which those are forced.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "experiment/run/long_runs.hpp"
#include "experiment/splitting/weighted_run.hpp"

namespace pnsim::experiment::splitting {

/// The transitions that can fire in the usual markings, that seldom do, and whose chance is known.
[[nodiscard]] std::vector<net::TransitionId> forceable_transitions(const simulation::EngineTables& tables,
                                                                   const LongRuns& plain);

/// One WeightedRun for each plain run. All their work is charged to the plain runs.
class WeightedRuns {
public:
    /// Says by what factor the figures of some records are too wide.
    using Judge = std::function<double(std::span<const statistics::ReplicationData>)>;

    WeightedRuns(const Experiment& experiment, LongRuns& plain, std::vector<net::TransitionId> transitions);

    /// Runs until the figures are precise or the budget is spent. It gives up, and returns false, if the copies do not
    /// come back, if they add little to the main figures, or if the precision would take more than `effort_to_beat`.
    bool run(const Judge& too_wide, double effort_to_beat);

    [[nodiscard]] const Forcing& forcing() const { return forcing_; }
    [[nodiscard]] std::vector<statistics::ReplicationData>& records() { return records_; }
    [[nodiscard]] Note note() const;

private:
    /// The weighted sums of one stage: its time, and the areas of the figures that decide its share of the effort.
    struct Weighing {
        double time = 0;
        std::vector<double> areas;
    };

    /// Returns whether all runs finished the round. Only then is it added to the records, and only if it `counts`.
    bool make_round(double wanted, double allowance, bool counts);
    bool find_copies(double allowance);
    [[nodiscard]] std::array<Weighing, stages> weigh(const WeightedRun& run) const;
    /// By stage: the greatest share of a main figure that is due to it.
    [[nodiscard]] std::array<double, stages> contributions() const;
    void share_out_effort();
    /// By what factor the entries must still grow before the stages that matter have enough for an interval.
    [[nodiscard]] double lack_of_entries() const;

    const Experiment& experiment_;
    LongRuns& plain_;
    Forcing forcing_;
    std::vector<std::unique_ptr<WeightedRun>> runs_;  ///< null where another rank has the run
    std::vector<statistics::ReplicationData> records_;
    double ticks_per_effort_;                ///< of the usual stage, for one run
    double overhead_ = 1;                    ///< the effort at all stages, for each unit at the usual one
    std::array<StageTally, stages> totals_;  ///< of all rounds
    std::array<double, stages> measured_entries_{};
    std::array<Weighing, stages> weighings_;
    double measuring_effort_ = 0;
    bool has_failed_ = false;
};

}  // namespace pnsim::experiment::splitting
