// Folds the rewards of an unfolded net back onto the net that it came from.
#pragma once

#include <vector>

#include "markov/rewards.hpp"
#include "net/classes/unfolding.hpp"

namespace pnsim::markov {

/// For each class, whether its customers are counted.
using ClassSet = std::vector<bool>;

/// An unfolding for a Markov chain. It also observes what sums over the classes cannot give: the time for which a
/// transition is blocked, and the least and the most tokens in a total that was left empty.
class Folding {
public:
    /// `net` must outlive this.
    explicit Folding(const CompiledNet& net);

    [[nodiscard]] const CompiledNet& unfolded() const { return unfolding_.net; }

    [[nodiscard]] Rewards of_all(const Rewards& unfolded) const;
    /// The rewards as if the flows held only these classes. Those of the pools and of the statistics stay those of all.
    [[nodiscard]] Rewards of_classes(const Rewards& unfolded, const ClassSet& classes) const;

private:
    void observe_blocking();
    void fold_places(const Rewards& unfolded, const ClassSet& classes, Rewards& folded) const;
    void fold_transition(TransitionId copy, const Rewards& unfolded, const ClassSet& classes, Rewards& folded) const;

    const CompiledNet& net_;
    net::Unfolding unfolding_;
    std::vector<std::uint32_t> blocking_;  ///< by transition of `net_`: the statistic that is 1 while it is blocked
};

}  // namespace pnsim::markov
