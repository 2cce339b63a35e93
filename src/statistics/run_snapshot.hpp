#pragma once

#include <cstdint>
#include <vector>

#include "simulation/engine/engine.hpp"
#include "support/archive.hpp"

namespace pnsim::statistics {

/// Where a run stands between two rounds. Decisions are made from this, because the run may be in another process.
struct RunSnapshot {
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
