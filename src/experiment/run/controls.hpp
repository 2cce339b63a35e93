// Decides whether the runs of an experiment use control variates, and for how long.
#pragma once

#include <memory>
#include <span>

#include "experiment/run/experiment.hpp"
#include "simulation/engine/control_sums.hpp"

namespace pnsim::experiment {

/// Control variates are off at first. They are tried where much work remains, and dropped if they save little of it.
class Controls {
public:
    /// The effort that the runs have made, and that the budget still allows.
    struct Effort {
        double spent = 0;
        double left = 0;
    };

    explicit Controls(const Experiment& experiment) : experiment_(experiment) {}

    /// Starts them if they have not been tried, and if the net has any that are worth their fixed cost. `needed` is the
    /// effort that plain averages would take. With `must_be_complete`, nearly all draws must give controls.
    bool start(std::span<const statistics::ReplicationData> pilot, bool is_stationary, double needed,
               bool must_be_complete);
    /// Stops them, and allows another start.
    void reset() { state_ = {}; }
    /// What the engines must follow. It is null while they are off.
    [[nodiscard]] const std::shared_ptr<const simulation::ControlPlan>& plan() const { return state_.plan; }
    /// How many times the usual number of batches the regression needs.
    [[nodiscard]] std::size_t fineness() const;
    [[nodiscard]] std::size_t batches() const;
    /// Is called where a batch of the record may end. Different records may call it concurrently.
    void end_batch(statistics::ReplicationData& record) const;

    /// The regression on the records as they are now, for Dataset::controls. It is null while the controls are off.
    [[nodiscard]] std::shared_ptr<const statistics::ControlFit> fit(
        std::span<const statistics::ReplicationData> records);
    /// Does what Figures::imprecision does, with the controls, and stops them if they have proved not to pay. While
    /// effort is left, the result also stays above the precision for as long as the percentiles lag behind.
    [[nodiscard]] double imprecision(statistics::Dataset dataset, bool runs_finish, Effort effort);

private:
    /// What `reset` forgets.
    struct State {
        bool tried = false;
        std::shared_ptr<const simulation::ControlPlan> plan;
        std::size_t records = 0;
        double needed = 0;
        std::shared_ptr<const statistics::ControlFit> fit;
        double extent_of_fit = 0;
    };

    const Experiment& experiment_;
    State state_;
};

}  // namespace pnsim::experiment
