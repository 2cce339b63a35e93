// Where a net's chain spends its time: in the long run, until it ends, or up to a horizon.
#pragma once

#include <optional>
#include <vector>

#include "markov/ctmc.hpp"

namespace pnsim::markov {

/// The expected time in each state, and the probability of being there at the end.
struct Weights {
    std::vector<double> time;    ///< by state; for a vanishing one, its visits
    std::vector<double> at_end;  ///< empty for the steady state
};

/// The solution of a chain, with what is needed to judge its error.
struct SojournTimes {
    Weights best;
    /// A less accurate solution, whose distance from the best one estimates the error. A direct method gives none.
    std::optional<Weights> rough;
    /// The relative error beyond what `rough` shows.
    double error = rounding_error;
    bool finite = false;
    double ends = 0;  ///< the probability that the net dies or meets its condition
    std::size_t closed_classes = 0;

    double boundary_mass = 0;  ///< the probability near the truncation or past it
    /// A class of vanishing states whose only way out is across the truncation boundary.
    std::vector<StateId> timeless;
};

/// Solves the chain up to the horizon or, without one, for the long run. It frees the explorer's edges.
[[nodiscard]] SojournTimes sojourn_times_of(Ctmc& chain, std::optional<double> horizon, const std::stop_token& stop);

}  // namespace pnsim::markov
