// Says what must happen for a statistic of a measure to differ from its usual value.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "net/semantics/compiled_net.hpp"

namespace pnsim::experiment::splitting {

/// A statistic as the sum of a reward that a run seldom earns.
struct Target {
    enum class Kind : std::uint8_t {
        time,     ///< mean(...): the reward is earned for as long as `state` is not 0
        end,      ///< final(...): it is the value of `state` when the run ends
        firing,   ///< rate(...) and count(...): each firing of the transition earns 1
        lost,     ///< lost(...): each token that the transition loses to a full place
        loss,     ///< loss(...): each customer that the flow loses
        lateness  ///< within(...): each customer who is not in time
    };

    Kind kind = Kind::time;
    std::uint32_t statistic = 0;
    /// The reward gives 1 minus the statistic. A difference from 1 would have no digits left at 1e-16.
    bool is_complement = false;
    /// For the first two kinds this is the reward. For lateness, it says that someone is there who may be late.
    net::Formula state;
    /// The transitions whose firings may earn the reward.
    std::vector<net::TransitionId> transitions;
    /// The places in which the customers stay, for lateness.
    std::vector<net::PlaceId> places;

    [[nodiscard]] bool is_earned_by_firing() const { return !transitions.empty(); }
};

/// The target of a statistic whose plain estimate is `value`, if splitting can estimate a statistic of its kind.
[[nodiscard]] std::optional<Target> target_of(const net::CompiledNet& net, std::uint32_t statistic, double value,
                                              bool is_finite);

/// A formula for how many tokens must come or go, at the least, before the reward can be earned.
[[nodiscard]] net::Formula distance_to(const net::CompiledNet& net, const Target& target);

}  // namespace pnsim::experiment::splitting
