// A run is a function of its seed. So whatever needs a closer look makes it again, and the runs that give the report
// need not be ready for that.
#pragma once

#include "experiment/run/experiment.hpp"

namespace pnsim::experiment {

/// Tells RunOptions::trace and RunOptions::departure of the first run.
void follow_first_run(const Experiment& experiment, const Observations& observations);

}  // namespace pnsim::experiment
