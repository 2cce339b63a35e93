// A run that ends at a given time has the durations of all who came in its measured time, whenever they left.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "experiment/rare_events/planned_firing.hpp"
#include "experiment/run/experiment.hpp"
#include "experiment/run/subsystems.hpp"

namespace pnsim::experiment {

/// Whether a duration that has just ended began by that time.
[[nodiscard]] bool began_by(const simulation::SimulationState& run_state, double duration, Ticks time);

/// Lets a run go on after its end. A model need make sense only up to there, so a fault merely ends the following, and
/// this returns false.
bool follow_until_fault(const Experiment& experiment, simulation::Engine& engine, const simulation::Limits& limits,
                        simulation::DurationSink& sink);

/// Measures runs, and files each duration under the period in which it began. Period 0 is the warm-up, the measured
/// periods follow, and the last is all time after the end. A period includes its end.
///
/// Nobody looks at the tokens. Counting those inside at the end of each period, and striking off each that leaves in a
/// later one, says how many of each cohort remain.
class Cohorts final : private simulation::DurationSink {
public:
    /// The following takes at most this many times the effort of the run, or the least if that is more.
    static constexpr std::uint64_t following_multiple = 30;
    static constexpr std::uint64_t min_following = 100'000;

    /// `ends` are those of the warm-up and of each measured period. `parts` is empty, or has a record for each of
    /// these.
    Cohorts(const Experiment& experiment, const Subsystems& subsystems, std::span<const Ticks> ends,
            statistics::ReplicationData& whole, std::vector<statistics::ReplicationData*> parts);

    /// Takes a run from the end of its warm-up to its limits, and ends it in the records.
    simulation::StopReason measure(simulation::Engine& engine, simulation::Limits limits, PlannedFiring& forced);
    /// After `measure` has reached the end of time: lets the run go on until the measured cohorts have left, but not
    /// beyond that effort in all. Returns the effort up to which it went. The engine can then only be restarted.
    std::uint64_t follow(simulation::Engine& engine, std::uint64_t most_effort);
    /// Instead of `follow`, for a run that another limit has ended.
    void cut_off();

private:
    /// Durations of one series that began in one period. A histogram takes many far faster than one at a time.
    struct Block {
        std::size_t period = 0;
        std::vector<double> durations;
    };

    [[nodiscard]] bool is_prompt() const override { return true; }
    void take(simulation::SeriesId series, std::span<const double> durations) override;
    void take_one(simulation::SeriesId series, double duration, double age) override;
    void lose(net::FlowId flow, double age) override;

    [[nodiscard]] bool is_measured(std::size_t period) const { return period > 0 && period < ends_.size(); }
    /// The period in which something of that age began.
    [[nodiscard]] std::size_t period_of(double age) const;
    [[nodiscard]] double& remaining(std::size_t period, std::size_t subsystem) {
        return remaining_[period * inside_.size() + subsystem];
    }
    /// Calls `change` for each record that the period is part of.
    template <class Change>
    void for_records_of(std::size_t period, const Change& change);

    simulation::StopReason advance_through_period(simulation::Engine& engine, const simulation::Limits& limits,
                                                  PlannedFiring& forced);
    void end_period();
    void strike_off(std::size_t subsystem, std::size_t cohort);
    void note_end_of_wait(const Subsystem& queue, double stay, double age);
    void file(simulation::SeriesId series);
    void close(statistics::Unfinished (*describe)(double count, double age), Ticks now);

    const Experiment& experiment_;
    const Subsystems& subsystems_;
    std::span<const Ticks> ends_;
    statistics::ReplicationData& whole_;
    std::vector<statistics::ReplicationData*> parts_;
    std::vector<Block> blocks_;  ///< by series

    const simulation::SimulationState* run_state_ = nullptr;
    std::size_t period_ = 0;
    std::vector<double> remaining_;  ///< by period and subsystem
    std::vector<double> inside_;     ///< by subsystem: how many of the periods that have ended are still there
    double from_warmup_ = 0;         ///< the sum of `remaining` for period 0
};

}  // namespace pnsim::experiment
