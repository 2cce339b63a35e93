// Finds the part of a net that can still affect a tagged customer, so that its chain leaves out the rest.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "markov/durations/duration_law.hpp"

namespace pnsim::markov {

/// What matters while the tagged customer is in one place.
struct Stage {
    /// How the transitions choose among the place's tokens.
    enum class Discipline : std::uint8_t {
        fifo,
        lifo,    ///< every clock that runs for one token runs for all, so none is ever claimed ahead of the others
        random,  ///< likewise
        /// One transition serves the place. A clock claims the newest token, or any, and keeps it.
        claimed_lifo,
        claimed_random,
    };

    Discipline discipline = Discipline::fifo;
    TransitionId server = none;  ///< under the last two
    /// By place: whether its tokens matter. If those of the stage's own place do not, then only the customers who
    /// leave it before the tagged one do.
    std::vector<bool> needed;
    std::vector<TransitionId> transitions;  ///< those whose firings matter, in rising order
};

/// The stage of each place of the subject. There are none if the state would have to say which clock has claimed which
/// token.
[[nodiscard]] std::optional<std::map<PlaceId, Stage>> stages_of(const CompiledNet& net, const MarkovNet& markov,
                                                                Subject subject);

}  // namespace pnsim::markov
