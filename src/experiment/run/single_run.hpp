// One replication of a RunDesign.

#pragma once

#include <cstdint>

#include "experiment/run/cohorts.hpp"

namespace pnsim::experiment {

/// Makes one run: its warm-up, its measured time, and the follow-up of the tokens still inside at the horizon.
struct SingleRun {
    const Experiment& experiment;
    const RunDesign& design;
    const Subsystems& subsystems;
    statistics::ReplicationData& record;
    Cohorts* cohorts = nullptr;  ///< writes to the same record; null unless the run has a time horizon
    PlannedFiring forced;

    /// Why the run ended, and what it cost.
    struct End {
        simulation::StopReason stop_reason = simulation::StopReason::until;
        std::uint64_t firings = 0;  ///< without the follow-up
        std::uint64_t effort = 0;   ///< with the follow-up
        bool followed = false;
    };

    /// The engine must be at the start of that run, and can afterwards only be restarted.
    End make(simulation::Engine& engine, std::uint64_t run, std::uint64_t most_effort);
};

}  // namespace pnsim::experiment
