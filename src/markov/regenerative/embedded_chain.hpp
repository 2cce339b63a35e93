// The chain that is embedded at the instants at which a Markov regenerative net has no aged clock.
#pragma once

#include <optional>
#include <vector>

#include "markov/regenerative/subordinated.hpp"
#include "markov/solution.hpp"

namespace pnsim::markov {

/// A state in which a clock starts to run has, in place of rates, the probabilities of the next regeneration. Its
/// weight in a solution is then how often the clock starts there, from which the time in each state follows.
class EmbeddedChain {
public:
    /// `net` is the original net, for which the rewards are.
    EmbeddedChain(const CompiledNet& net, const ClockGraph& graph, Accuracy accuracy, Resources& resources);

    /// What the net does from the graph's first state.
    struct Course {
        Rewards rewards;
        Fate fate;
        double boundary_mass = 0;  ///< the share of time in the top quarter of a limit, or the chance of crossing one
    };
    [[nodiscard]] Course course(const Marking& limits);

    [[nodiscard]] std::size_t closed_classes() const { return long_run_.classes.size(); }
    /// Whether the class is a state in which the net is dead or stopped.
    [[nodiscard]] bool is_end(std::size_t closed) const;
    /// The rewards in a unit of time within a closed class.
    [[nodiscard]] Rewards rewards_in(std::size_t closed);

private:
    /// By state of the graph.
    struct Visits {
        explicit Visits(StateId size) : time(size), expiries(size), at_end(size) {}

        std::vector<double> time;  ///< for a vanishing state, how often it is visited
        std::vector<double> expiries;
        std::vector<double> at_end;
    };

    [[nodiscard]] RateMatrix build_matrix();
    [[nodiscard]] Visits visits_from(const SubordinatedChain::Sparse& weights);
    void add_class(std::size_t closed, double probability, Visits& sums);
    [[nodiscard]] Rewards rewards_of(const Visits& visits) const;
    [[nodiscard]] double boundary_mass_of(const Visits& visits, const Marking& limits, bool is_finite) const;

    const CompiledNet& net_;
    const ClockGraph& graph_;
    Resources& resources_;
    SubordinatedChain subordinated_;
    std::vector<StateId> states_;  ///< of the graph, by their index in the embedded chain
    RateMatrix matrix_;
    LongRun long_run_;
};

}  // namespace pnsim::markov
