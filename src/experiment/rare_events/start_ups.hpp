// A net may decide its fate in a random start-up of many steps, none of which is rare by itself. Many short runs show
// whether the start-up can end otherwise than it did in the few long ones.
#pragma once

#include "experiment/run/long_runs.hpp"

namespace pnsim::experiment {

/// The share of fresh runs whose start-up ends in a marking that none of `runs` has. It is 0 without further work if
/// the net has no random start-up. The work is charged to `runs`.
[[nodiscard]] double share_of_unseen_fates(const Experiment& experiment, LongRuns& runs);

}  // namespace pnsim::experiment
