// Takes states out of a chain one by one, passing their rates on to the rest.
#pragma once

#include <optional>
#include <vector>

#include "markov/rate_matrix.hpp"

namespace pnsim::markov {

/// Where a reduction gives up.
struct Allowance {
    double work = 0;
    std::uint64_t bytes = 0;
};

/// The method of Grassmann, Taksar and Heyman. It never subtracts, so the least probability is as accurate as the
/// greatest, however stiff the chain. The state that adds the fewest edges goes next.
class StateReduction {
public:
    struct Edge {
        statespace::StateId state = 0;
        double rate = 0;
    };

    explicit StateReduction(const RateMatrix& matrix);

    /// Adds a state that nothing leads to, with rate 1 into `target`.
    statespace::StateId add_entry(statespace::StateId target);
    /// Removes each chosen state that has a way out. Returns false if that takes more than is allowed.
    bool remove(const std::vector<bool>& chosen, Allowance allowed, const std::stop_token& stop);

    [[nodiscard]] bool is_removed(statespace::StateId state) const { return removed_[state]; }
    [[nodiscard]] const std::vector<Edge>& edges_from(statespace::StateId state) const { return out_[state]; }
    /// Given the weights of the states that are left, fills in the others. A long queue's span more than a double does.
    void restore(std::vector<long double>& weights) const;

private:
    [[nodiscard]] std::uint64_t cost_of(statespace::StateId state) const {
        return out_[state].size() * in_degree_[state];
    }
    void take_out(statespace::StateId state, double total);
    double bypass(statespace::StateId source, statespace::StateId state);

    std::vector<std::vector<Edge>> out_;
    std::vector<std::vector<statespace::StateId>> in_;  ///< removed states linger here
    std::vector<std::uint32_t> in_degree_;
    std::vector<bool> removed_;
    std::vector<std::uint32_t> position_;      ///< among the edges of the state being removed
    std::vector<statespace::StateId> met_by_;  ///< for each of those edges, the last source that had its target already

    struct Step {
        statespace::StateId state = 0;
        double total = 0;
        std::size_t first_inflow = 0;
    };
    std::vector<Step> steps_;
    std::vector<Edge> inflows_;
    std::size_t work_ = 0;
    std::size_t added_ = 0;
};

/// The stationary distribution of an irreducible chain; nothing if it takes more than is allowed, or overflows.
[[nodiscard]] std::optional<std::vector<double>> stationary_by_reduction(const RateMatrix& matrix, Allowance allowed,
                                                                         const std::stop_token& stop);

}  // namespace pnsim::markov
