// Detects a timeless trap: a loop of transitions that fire for ever while no time passes.
#pragma once

#include <cstdint>
#include <vector>

#include "simulation/engine/simulation_state.hpp"

namespace pnsim::simulation {

/// Tells endless firing in zero time from a long burst that steadily drains a place or fills it towards a threshold.
class StallCheck {
public:
    /// Call it after each call of `run_steps`. It throws an Error that names the transitions of the loop.
    void check(const SimulationState& run_state, Ticks now, std::uint64_t steps) {
        if (now == time_) return stalled(run_state, steps);
        time_ = now;
        steps_ = 0;
    }

private:
    void stalled(const SimulationState& run_state, std::uint64_t steps);
    [[nodiscard]] bool is_heading_for_an_end(const SimulationState& run_state) const;

    Ticks time_ = 0;
    std::uint64_t steps_ = 0;      ///< The number of steps made at `time_`.
    std::vector<Tokens> marking_;  ///< This and `firings_` are a snapshot from early in the burst.
    std::vector<std::uint64_t> firings_;
};

}  // namespace pnsim::simulation
