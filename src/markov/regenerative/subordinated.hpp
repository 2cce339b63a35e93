// The subordinated chain: what the exponential and immediate transitions do while one general clock runs.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "markov/regenerative/clock_graph.hpp"
#include "markov/regenerative/jumps.hpp"
#include "markov/state_reduction.hpp"

namespace pnsim::markov {

/// Follows a clock from its start until it runs out or is dropped. Time is measured on the clock, so the rates are
/// divided by its speed, and the states in which it stands still take none and are eliminated.
class SubordinatedChain {
public:
    /// Some states, each with a weight.
    using Sparse = std::vector<std::pair<StateId, double>>;

    /// What happens in one state while the clock runs.
    struct Stay {
        StateId state = 0;
        double time = 0;    ///< in model time
        double expiry = 0;  ///< the probability that the clock runs out here
    };

    SubordinatedChain(const ClockGraph& graph, Accuracy accuracy, Resources& resources);

    /// The clock starts in these states, in which it runs. They must all have one law, and weights that sum to 1.
    [[nodiscard]] std::vector<Stay> follow(const Sparse& start);
    /// The rates, in model time, at which the clock is dropped in a state, by the state in which the process
    /// regenerates.
    [[nodiscard]] const Sparse& drops_from(StateId state) const { return drops_[state]; }
    /// Completes the times, by state, with those of the states in which an aged clock stands still.
    void add_standstills(std::vector<double>& time) const;

    double error = 0;  ///< relative

private:
    /// The uniformisation of the states of one law.
    struct Steps {
        double rate = 0;
        std::vector<StateId> members;
        std::optional<Jumps> jumps;
    };

    [[nodiscard]] RateMatrix matrix_with_sinks() const;
    [[nodiscard]] const Jumps& jumps_up_to(std::uint32_t law, std::size_t count);
    /// Takes one step, and returns the sum of the changes.
    double step(double rate);
    [[nodiscard]] bool is_done(std::size_t steps, double change, double excess);
    [[nodiscard]] std::vector<Stay> follow_stiff(const Sparse& start, std::uint32_t law);

    const ClockGraph& graph_;
    const CoreNet& net_;
    Accuracy accuracy_;
    Resources& resources_;
    StateReduction reduction_;
    std::vector<Sparse> keeps_;  ///< by state: the rates on the clock to the states in which it runs on
    std::vector<Sparse> drops_;
    std::vector<double> out_;   ///< by state: the rate on the clock at which it is left
    std::vector<Steps> steps_;  ///< by law
    double work_ = 0;

    // The distribution after some steps, which is 0 but for the `active_` states, and the scratch space of a step.
    std::vector<double> now_, next_;
    std::vector<StateId> active_, reached_;
    std::vector<StateId> position_;  ///< by state: in the list of stays
};

}  // namespace pnsim::markov
