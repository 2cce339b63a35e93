// A net with one unbounded place as a quasi-birth-and-death process (QBD).
#pragma once

#include <optional>
#include <vector>

#include "markov/dense/matrix.hpp"
#include "markov/long_run.hpp"
#include "markov/markov_net.hpp"
#include "markov/numbering.hpp"

namespace pnsim::markov {

/// The markings of a net that behaves alike from `first` tokens in one place on. Level n has the markings with
/// `first + n * width` tokens there, or up to `width - 1` more, so that no firing skips a level. The markings of level
/// 0 are the phases, and those with fewer tokens are the boundary. Vanishing markings are states, as in Ctmc.
struct Levels {
    /// A firing. Its rate is a probability if the marking is vanishing.
    struct Move {
        TransitionId transition = 0;
        double rate = 0;
        StateId target = 0;  ///< in the boundary or level 0; for a move up, the phase that it leads to
        int step = 0;        ///< from a phase: the change of level
        StateId phase = 0;   ///< from a phase: the number of the phase that it leads to
    };

    /// The marking of a phase at a level.
    void read(std::size_t phase, Tokens level, Marking& into) const {
        into = states[phases[phase]];
        into[place] += level * width;
    }
    /// The rates between the phases, of the moves that change the level by `step`.
    [[nodiscard]] Matrix rates(int step) const;

    PlaceId place = 0;
    Tokens first = 0;
    Tokens width = 1;
    Numbering states;  ///< the boundary and level 0; state 0 is the initial marking
    std::vector<std::vector<Move>> moves;
    std::vector<bool> vanishing;
    std::vector<StateId> phases;
    std::vector<StateId> phase_of;  ///< by state; none in the boundary
};

/// There are none unless interval arithmetic proves that the net behaves alike from some level on, and the phases and
/// the boundary are few enough. The phases may include some that the net never reaches.
[[nodiscard]] std::optional<Levels> levels_of(const MarkovNet& markov, PlaceId place, std::size_t max_phases,
                                              Resources& resources);

}  // namespace pnsim::markov
