// Where a net's chain spends its time: in the long run, until it ends, or up to a horizon.
#pragma once

#include <optional>
#include <vector>

#include "markov/ctmc.hpp"

namespace pnsim::markov {

struct Weights {
    std::vector<double> time;    ///< by state; for a vanishing one, its visits
    std::vector<double> at_end;  ///< empty for the steady state
};

struct SojournTimes {
    Weights best;
    std::optional<Weights> rough;   ///< as in StationaryDistribution
    double error = rounding_error;  ///< likewise
    bool finite = false;
    double ends = 0;  ///< the probability that the net dies or meets its condition
    std::size_t closed_classes = 0;

    double edge_mass = 0;                       ///< the probability near the truncation or past it
    std::vector<statespace::StateId> timeless;  ///< a class that runs over the edge without time passing
};

/// It drops the explorer's edges.
[[nodiscard]] SojournTimes sojourn_times_of(Ctmc& chain, std::optional<double> horizon, const std::stop_token& stop);

}  // namespace pnsim::markov
