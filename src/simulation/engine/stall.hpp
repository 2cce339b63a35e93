#pragma once

#include <cstdint>
#include <vector>

#include "simulation/engine/simulation_state.hpp"

namespace pnsim::simulation {

/// Tells endless firing in zero time from a long burst that is using something up.
class StallCheck {
public:
    /// After each stretch of steps. Throws Error, naming the transitions of the loop.
    void check(const SimulationState& run_state, Ticks now, std::uint64_t steps) {
        if (now == time_) return stalled(run_state, steps);
        time_ = now;
        steps_ = 0;
    }

private:
    void stalled(const SimulationState& run_state, std::uint64_t steps);
    [[nodiscard]] bool is_heading_for_an_end(const SimulationState& run_state) const;

    Ticks time_ = 0;
    std::uint64_t steps_ = 0;      ///< at that time
    std::vector<Tokens> marking_;  ///< these two as they were when it began to look suspicious
    std::vector<std::uint64_t> firings_;
};

}  // namespace pnsim::simulation
