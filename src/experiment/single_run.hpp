#pragma once

#include <cstdint>

#include "experiment/cohorts.hpp"
#include "experiment/planned_firing.hpp"

namespace pnsim::experiment {

/// One run of a Course: its warm-up, its measured time, and the following of those who came.
struct SingleRun {
    const Study& study;
    const Course& course;
    const Subsystems& subsystems;
    statistics::Record& record;
    Cohorts* cohorts = nullptr;  ///< of the same record, if a time ends the run
    PlannedFiring forced;

    struct End {
        simulation::Halt halt = simulation::Halt::until;
        std::uint64_t firings = 0;  ///< up to its limits
        std::uint64_t effort = 0;   ///< with the following
        bool followed = false;
    };

    /// The engine must be at the start of that run, and can afterwards only be restarted.
    End make(simulation::Engine& engine, std::uint64_t run, std::uint64_t most_effort);
};

}  // namespace pnsim::experiment
