// Plays all the firings of one instant, and checks that the order of those that tie does not matter.
#pragma once

#include <functional>
#include <vector>

#include "markov/periodic/timed_game.hpp"

namespace pnsim::markov {

/// Takes a state to the end of its instant.
class Instants {
public:
    /// Is called before each firing.
    using Observer = std::function<void(const TimedState&, TransitionId)>;

    /// An instant of more than `most_states` firings throws CutShort.
    explicit Instants(TimedGame& game, std::uint64_t most_states = UINT64_MAX);

    /// Fires until time must pass or the stop condition holds. Throws NeedsChance if another order of the firings ends
    /// in another state, or with other counts or durations, or if there are too many orders to try.
    void finish(TimedState& state, std::vector<Stay>& stays, const Observer& observer = {});

private:
    /// One order of firings, as far as it has got.
    struct Branch;

    /// The firings that must be tried next. If one of them cannot affect any other, it alone is enough.
    [[nodiscard]] std::vector<TransitionId> choices_in(const TimedState& state);
    void require_confluence(const TimedState& state);
    [[nodiscard]] std::vector<Ticks> numbers_of(Branch& branch);

    TimedGame& game_;
    std::uint64_t most_states_;
    std::vector<bool> is_independent_;  ///< by transition
};

}  // namespace pnsim::markov
