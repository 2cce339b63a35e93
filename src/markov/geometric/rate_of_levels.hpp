// The matrices G and R of a quasi-birth-and-death process, after Neuts.
#pragma once

#include <optional>
#include <vector>

#include "markov/geometric/levels.hpp"

namespace pnsim::markov {

/// The solution of the repeating part.
struct RepeatingPart {
    /// The rates at which a level is left upward from one phase, and next entered in another.
    Matrix returns;
    /// Entry k is R to the power 2^k, where R turns the weights of one level into those of the next. The next power
    /// would be negligible.
    std::vector<Matrix> powers;
};

/// Whether the mean drift is downward in every closed class of the phases, which proves that the process is stable.
[[nodiscard]] bool drifts_down(const Levels& levels, Resources& resources);

/// The process must drift down. There is no result if it does that too slowly for a double to show.
[[nodiscard]] std::optional<RepeatingPart> solve_repeating_part(const Levels& levels, const std::stop_token& stop);

}  // namespace pnsim::markov
