#pragma once

#include <cstdint>

#include "experiment/rare_events/planned_firing.hpp"
#include "experiment/run/cohorts.hpp"

namespace pnsim::experiment {

/// One run of a RunDesign: its warm-up, its measured time, and the following of those who came.
struct SingleRun {
    const Experiment& experiment;
    const RunDesign& design;
    const Subsystems& subsystems;
    statistics::ReplicationData& record;
    Cohorts* cohorts = nullptr;  ///< of the same record, if a time ends the run
    PlannedFiring forced;

    struct End {
        simulation::StopReason stop_reason = simulation::StopReason::until;
        std::uint64_t firings = 0;  ///< up to its limits
        std::uint64_t effort = 0;   ///< with the following
        bool followed = false;
    };

    /// The engine must be at the start of that run, and can afterwards only be restarted.
    End make(simulation::Engine& engine, std::uint64_t run, std::uint64_t most_effort);
};

}  // namespace pnsim::experiment
