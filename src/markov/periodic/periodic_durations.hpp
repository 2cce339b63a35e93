// The waits and sojourns of a net without chance.
#pragma once

#include <optional>

#include "markov/periodic/instants.hpp"

namespace pnsim::markov {

/// From `start` on, the marking and the clocks repeat themselves after each `period`.
struct Cycle {
    Ticks start = 0;
    Ticks period = 0;
};

/// Plays the net again with its customers. The durations are those that end in a period once they too repeat, or
/// without a cycle all until the net ends. There are none if ties decide them, or if the budget does not suffice.
[[nodiscard]] DurationLaws periodic_durations(const CompiledNet& net, const MarkovNet& markov,
                                              std::optional<Cycle> cycle, Tick& tick, WorkBudget& budget);

}  // namespace pnsim::markov
