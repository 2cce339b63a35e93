// The distributions of waits and sojourns in the steady state of a Markov chain.
#pragma once

#include <functional>
#include <stop_token>

#include "markov/durations/duration_law.hpp"

namespace pnsim::markov {

/// The states of a stationary distribution, but for those of negligible weight.
struct StationaryStates {
    /// Gets a marking, and the share of time in it or, if it is vanishing, its visits in a unit of time.
    using Visit = std::function<void(const Marking&, double)>;

    double count = 0;  ///< roughly, of those that matter
    std::function<void(const Visit&)> for_each;
};

/// Follows a tagged customer through each place and flow, as far as a fixed amount of work allows. That amount is far
/// greater for those that a measure names.
[[nodiscard]] DurationLaws tagged_durations(const CompiledNet& net, const MarkovNet& markov, const Rewards& rewards,
                                            const StationaryStates& states, const std::stop_token& stop);

}  // namespace pnsim::markov
