// Chooses the control variates of a net, from its structure and from what some first runs saw.
#pragma once

#include <optional>
#include <span>

#include "simulation/engine/control_sums.hpp"
#include "statistics/replication_data.hpp"

namespace pnsim::statistics {

/// A plan for control variates, and whether it accounts for nearly all its draws.
struct ControlChoice {
    simulation::ControlPlan plan;
    bool is_complete = false;
};

/// Returns nothing if no frequent draw has known moments, if no marking varies, or if the net is too large.
[[nodiscard]] std::optional<ControlChoice> choose_controls(const EngineTables& tables,
                                                           std::span<const ReplicationData> pilot, bool is_stationary);

}  // namespace pnsim::statistics
