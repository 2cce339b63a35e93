// Estimates one rare statistic by splitting: a pilot finds the numbers of copies, and further rounds measure.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "experiment/splitting/restart.hpp"

namespace pnsim::experiment::splitting {

/// The work that was done on main runs and copies.
struct Cost {
    std::uint64_t effort = 0;
    std::uint64_t firings = 0;

    Cost& operator+=(const Cost& more) {
        effort += more.effort;
        firings += more.firings;
        return *this;
    }
};

/// The main runs are independent, and each with all its copies is one observation.
class SplitEstimator {
public:
    /// `ticks_per_effort` is about how far one firing takes a plain run in the steady state.
    SplitEstimator(const Experiment& experiment, Plan plan, double ticks_per_effort);

    /// Runs the pilot, with at most about that much effort. Returns whether it reached the target.
    bool find_levels(double allowance);
    /// Measures for another round of about `wanted` effort, and of at most `allowance`. Returns false if the round
    /// could not be finished, and then has no estimate any more: what its copies would still have earned is not known.
    bool measure(double wanted, double allowance);

    /// The reward per unit of time, run or customer, if enough main runs have earned some for an interval.
    [[nodiscard]] std::optional<statistics::Figure> estimate() const;
    [[nodiscard]] const Plan& plan() const { return *plan_; }
    [[nodiscard]] const Cost& cost() const { return cost_; }
    [[nodiscard]] double measuring_effort() const { return measuring_effort_; }

private:
    /// Makes a round, and learns from it. Returns whether all main runs finished it within `allowance`.
    bool make_round(double wanted, double allowance);

    const Experiment& experiment_;
    std::unique_ptr<Plan> plan_;
    std::vector<std::unique_ptr<Restart>> runs_;  ///< null where another rank has the run
    std::vector<Tally> tallies_;                  ///< of the last round
    double length_per_effort_;                    ///< of one main run, in ticks or in finite runs
    bool is_warm_ = false;
    std::vector<double> rewards_;
    std::vector<double> exposures_;
    double measuring_effort_ = 0;
    Cost cost_;
};

}  // namespace pnsim::experiment::splitting
