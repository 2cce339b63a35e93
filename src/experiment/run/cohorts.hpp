// Avoids the censoring bias of a time horizon. A run reports the durations of all tokens that arrived in its measured
// time, even if they left after the horizon.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "experiment/run/experiment.hpp"
#include "experiment/run/subsystems.hpp"

namespace pnsim::experiment {

/// A firing that is to be forced at one point of a run. By default there is none.
struct PlannedFiring {
    net::TransitionId transition = net::none;
    std::uint64_t effort = 0;  ///< The effort that the run has made by then.
    simulation::Ticks time = 0;

    /// Does what Workers::advance does, and makes the firing on its way.
    simulation::StopReason advance(Workers& workers, simulation::Engine& engine, const simulation::Limits& limits,
                                   simulation::DurationSink* sink) {
        if (transition != net::none && time <= limits.until && effort < limits.effort) {
            simulation::Limits before = limits;
            before.until = time;
            before.effort = effort;
            workers.advance(engine, before, sink);
            if (engine.now() < time && engine.effort() == effort) workers.advance(engine, {.until = time}, sink);
            if (engine.now() == time && engine.effort() == effort)
                engine.fire(std::exchange(transition, net::none), sink);
        }
        return workers.advance(engine, limits, sink);
    }
};

/// Whether a duration that has just ended began at or before `time`.
[[nodiscard]] bool began_by(const simulation::SimulationState& run_state, double duration, Ticks time);

/// Continues a run past its horizon. A model need only be valid up to the horizon, so an error is not passed on: it
/// ends the follow-up, and this returns false.
bool follow_until_fault(const Experiment& experiment, simulation::Engine& engine, const simulation::Limits& limits,
                        simulation::DurationSink* sink);

/// Measures runs, and records each duration under the period in which it began. The tokens that arrive in one period
/// are its cohort. Period 0 is the warm-up, the measured periods follow, and the last period is all time after the
/// horizon. A period includes its end point.
/// No token is inspected. The number left of each cohort is found by counting the tokens inside at the end of each
/// period, and subtracting each that leaves in a later one.
class Cohorts final : private simulation::DurationSink {
public:
    /// The follow-up may take this many times the effort of the run, or `min_following` if that is more.
    static constexpr std::uint64_t following_multiple = 30;
    static constexpr std::uint64_t min_following = 100'000;

    /// `ends` holds the end times of the warm-up and of each measured period. `parts` is empty, or has a record for
    /// each measured period.
    Cohorts(const Experiment& experiment, const Subsystems& subsystems, std::span<const Ticks> ends,
            statistics::ReplicationData& whole, std::vector<statistics::ReplicationData*> parts);

    /// Simulates from the end of the warm-up to the limits, and adds the run to the records.
    simulation::StopReason measure(simulation::Engine& engine, simulation::Limits limits, PlannedFiring& forced);
    /// Call this after `measure` has reached the horizon. It continues the run until the measured cohorts have left, or
    /// the total effort is `most_effort`, and returns the effort reached. The engine can then only be restarted.
    std::uint64_t follow(simulation::Engine& engine, std::uint64_t most_effort);
    /// Call this instead of `follow` if a limit other than time ended the run.
    void cut_off();

private:
    /// A buffer for the durations of one series that began in one period. A histogram is much faster with blocks.
    struct Block {
        std::size_t period = 0;
        std::vector<double> durations;
    };

    [[nodiscard]] bool is_prompt() const override { return true; }
    void take(simulation::SeriesId series, std::span<const double> durations) override;
    void take_one(simulation::SeriesId series, double duration, double age) override;
    void lose(net::FlowId flow, double age) override;
    void begin_service(net::PlaceId place, double wait, double age, std::uint32_t of_class) override;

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
    void remove_from_cohort(std::size_t subsystem, std::size_t cohort);
    void note_end_of_wait(const Subsystem& queue, double stay, double age);
    void move_wait_to_cohort(std::size_t index, double wait, double age);
    void flush_block(simulation::SeriesId series);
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
    std::vector<double> inside_;     ///< by subsystem: the tokens still inside from the periods that have ended
    double from_warmup_ = 0;         ///< the sum of `remaining` for period 0
};

}  // namespace pnsim::experiment
