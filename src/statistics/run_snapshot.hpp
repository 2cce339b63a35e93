// A copy of the state of a run that can be sent between processes.

#pragma once

#include <cstdint>
#include <vector>

#include "simulation/engine/engine.hpp"
#include "support/archive.hpp"

namespace pnsim::statistics {

/// The state of a run between two rounds of simulation. The experiment decides from this and not from the engine,
/// because the run may be in another process.
struct RunSnapshot {
    /// The next firing time, the number of clocks and the firings so far of one transition.
    struct Transition {
        simulation::Ticks due = 0;
        Tokens clocks = 0;
        std::uint64_t firings = 0;
    };

    simulation::Ticks now = 0;
    std::uint64_t effort = 0;
    std::uint64_t firings = 0;
    bool dead = false;
    std::vector<Tokens> tokens;
    std::vector<Transition> transitions;  ///< by TransitionId

    void take_from(const simulation::Engine& engine);
};

void serialize(Archive& archive, RunSnapshot& snapshot);

}  // namespace pnsim::statistics
