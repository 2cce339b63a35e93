// A run is determined by its seed, so a trace is made by repeating the run. The runs behind the report therefore pay
// nothing for tracing.
#pragma once

#include "experiment/run/experiment.hpp"

namespace pnsim::experiment {

/// Repeats the first run, and reports it to RunOptions::trace and RunOptions::departure.
void follow_first_run(const Experiment& experiment, const Observations& observations);

}  // namespace pnsim::experiment
