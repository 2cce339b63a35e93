// State reduction: eliminates the states of a chain one by one, and passes their rates on to the rest.
#pragma once

#include <optional>
#include <vector>

#include "markov/rate_matrix.hpp"

namespace pnsim::markov {

/// The work and the memory at which a reduction gives up.
struct ReductionBudget {
    double work = 0;
    std::uint64_t bytes = 0;
};

/// The algorithm of Grassmann, Taksar and Heyman (GTH). It never subtracts, so the least probability is as accurate as
/// the greatest, however stiff the chain. The state that can add the fewest edges is eliminated next.
class StateReduction {
public:
    /// A rate to or from another state.
    struct Edge {
        StateId state = 0;
        double rate = 0;
    };

    /// Each edge into a state that is eliminated costs a pass over its source's row. If rows are long, `row_length`
    /// lets the order allow for that.
    explicit StateReduction(const RateMatrix& matrix, std::size_t row_length = 0);

    /// Adds a state that nothing leads to, with rate 1 into `target`.
    StateId add_entry(StateId target);
    /// Removes each chosen state that has a way out. Returns false if that takes more than is allowed.
    bool remove(const std::vector<bool>& chosen, ReductionBudget allowed, const std::stop_token& stop);

    [[nodiscard]] bool is_removed(StateId state) const { return removed_[state]; }
    [[nodiscard]] const std::vector<Edge>& edges_from(StateId state) const { return out_[state]; }
    /// Back substitution: computes the weights of the removed states from those of the states that are left. They are
    /// long doubles, because the weights of a long queue span more than the range of a double.
    void restore(std::vector<long double>& weights) const;

private:
    [[nodiscard]] std::uint64_t cost_of(StateId state) const {
        return (out_[state].size() + row_length_) * in_degree_[state];
    }
    void eliminate(StateId state, double total);
    double bypass(StateId source, StateId state);

    std::size_t row_length_;
    std::vector<std::vector<Edge>> out_;
    std::vector<std::vector<StateId>> in_;  ///< removed states linger here
    std::vector<std::uint32_t> in_degree_;
    std::vector<bool> removed_;
    std::vector<std::uint32_t> position_;  ///< among the edges of the state being removed
    std::vector<StateId> met_by_;          ///< for each of those edges, the last source that had its target already

    /// The elimination of one state, with its total rate out, as back substitution needs it.
    struct Step {
        StateId state = 0;
        double total = 0;
        std::size_t first_inflow = 0;
    };
    std::vector<Step> steps_;
    std::vector<Edge> inflows_;
    std::size_t work_ = 0;
    std::size_t added_ = 0;
};

/// The stationary distribution of an irreducible chain; nothing if it takes more than is allowed, or overflows.
[[nodiscard]] std::optional<std::vector<double>> stationary_by_reduction(const RateMatrix& matrix,
                                                                         ReductionBudget allowed,
                                                                         const std::stop_token& stop,
                                                                         std::size_t row_length = 0);

}  // namespace pnsim::markov
