// Finds how long each place holds each number of tokens, without adding any work to a firing.
#pragma once

#include <cstdint>
#include <vector>

#include "simulation/engine/accumulators.hpp"
#include "simulation/engine/simulation_state.hpp"

namespace pnsim::simulation {

/// Looks at the marking between two calls of the inner loop. At first it looks after every step, so a short run is
/// tallied exactly. Later it cuts time into spans of some hundred steps, and looks at one instant of each, chosen at
/// random. That is stratified sampling, which has no bias. All times are in ticks since the start of the run.
class MarkingSampler {
public:
    /// A net with more places is not sampled.
    static constexpr std::size_t max_places = 1000;
    /// The last entry of a tally stands for this many tokens or more.
    static constexpr Tokens max_tokens = 10'000;

    MarkingSampler(const EngineTables& tables, std::uint64_t run);

    /// Starts on another run. The one before it ended at `end`.
    void restart(const SimulationState& run_state, Ticks end);

    /// Whether `follow` must be called after every step.
    [[nodiscard]] bool follows_each_step() const { return steps_ < exact_steps_; }
    /// Is told of each stretch of steps, and of each change from outside.
    void follow(const SimulationState& run_state, Ticks now, std::uint64_t steps) {
        if (follows_each_step()) return tally_exactly(run_state, now, steps);
        steps_ += steps;
    }

    /// The instant at which it wants to see the marking, or `forever`.
    [[nodiscard]] Ticks next_look() const { return next_look_; }
    /// Takes that look. The marking is known to stay as it is until `unchanged_until`, which lies after that instant.
    void look(const SimulationState& run_state, Ticks unchanged_until);

    /// Adds the tallies to `into`, and sets them to zero.
    void collect(const SimulationState& run_state, Ticks now, Accumulators& into);

private:
    void tally_exactly(const SimulationState& run_state, Ticks now, std::uint64_t steps);
    void tally(double time);
    void read(const SimulationState& run_state);
    void begin_span(Ticks start);

    std::vector<Tokens> marking_;  ///< as it was last seen
    std::vector<std::vector<double>> time_with_;
    double looks_ = 0;  ///< since the last `collect`
    std::uint64_t exact_steps_ = 0;
    std::uint64_t steps_ = 0;  ///< of all its runs, as is the next
    double earlier_time_ = 0;
    double position_;  ///< of the look within its span, from 0 to 1
    Ticks span_start_ = 0;
    Ticks span_end_ = 0;
    Ticks next_look_ = forever;
};

}  // namespace pnsim::simulation
