// Utilisation is the work done over the capacity on duty. This finds both, for each timed transition and each pool.
#pragma once

#include "net/flows/pools.hpp"

namespace pnsim::net {

/// Sets Station::workload, and the in_use and on_duty of pools. What varies in them becomes a statistic of the net, so
/// that a run or a chain averages it as it does a measure. It needs the schedules.
void add_workloads(const std::vector<Pool>& pools, CompiledNet& net);

/// Whether the transition's speed or delay changes with the tokens that it takes.
[[nodiscard]] bool pace_follows_queue(const Transition& timer);
/// Whether the transition's delay is a formula that may be infinite. Such a clock never ends, but looks like one at
/// work.
[[nodiscard]] bool may_stall(const CompiledNet& net, const Transition& timer);

}  // namespace pnsim::net
