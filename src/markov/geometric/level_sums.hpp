// Sums the rewards of all the levels of a quasi-birth-and-death process.
#pragma once

#include <optional>
#include <vector>

#include "markov/durations/tagged_customer.hpp"
#include "markov/geometric/affine_formulas.hpp"
#include "markov/geometric/rate_of_levels.hpp"
#include "markov/rewards.hpp"

namespace pnsim::markov {

/// The stationary distribution in matrix-geometric form. It keeps references to its arguments.
class LevelSums {
public:
    /// `weights` are those of the boundary and of level 0, by state, up to a factor. The level after n gets the weights
    /// of n times R times `growth`, so a growth just above 1 shows what the rounding of R may do.
    LevelSums(const CompiledNet& net, const Levels& levels, const std::vector<Matrix>& powers,
              std::vector<double> weights, double growth);

    /// The rewards in a unit of time. There are none if a formula that is not affine would have to be summed over too
    /// many levels, or if no time passes.
    [[nodiscard]] std::optional<Rewards> rewards(const std::stop_token& stop) const;
    /// Adds the distributions that depend on the level, and the number of tokens that is all but never exceeded.
    void add_distributions(Rewards& rewards) const;
    [[nodiscard]] StationaryStates states() const;

private:
    using Row = std::vector<double>;

    /// By phase: the weight of some successive levels, and that weight times the distance from the first of them.
    struct Block {
        Row weight;
        Row moment;
    };

    /// The weights 2^k levels further on.
    [[nodiscard]] Row advanced(const Row& row, std::size_t k) const;
    /// The sums over the 2^k levels from the one that has these weights.
    [[nodiscard]] Block block_from(const Row& row, std::size_t k) const;
    /// The weight of the level that has these weights, and of all above it.
    [[nodiscard]] double rest_from(const Row& row) const;
    /// The first level from which on the weight is no more than that.
    [[nodiscard]] Tokens level_with_rest(double rest) const;
    [[nodiscard]] std::size_t longest_affine_block(const AffineFormulas& formulas, Tokens level) const;
    void add_block(const RewardSum& sum, const Block& block, Tokens level, Rewards& rewards) const;
    void add_state(const RewardSum& sum, StateId state, const Marking& marking, double weight, Rewards& rewards) const;

    const CompiledNet& net_;
    const Levels& levels_;
    const std::vector<Matrix>& powers_;
    double growth_;
    std::vector<double> weights_;  ///< by state, scaled so that the time sums to 1
    Row level_zero_;
    Row rest_per_weight_;  ///< by phase: the weight that it gives to its level and all above
};

}  // namespace pnsim::markov
