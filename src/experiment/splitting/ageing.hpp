// Divides the age of a clock with a long tail into phases, so that a Markov chain can tell an old clock from a new one.
#pragma once

#include <optional>
#include <vector>

#include "simulation/engine/engine_tables.hpp"

namespace pnsim::experiment::splitting {

/// A Coxian distribution that resembles a delay whose clock is expected to run the longer, the longer it has run. The
/// likeliest way to a rare event is then often one very long delay, such as a repair that drags on.
struct Ageing {
    /// Each phase but the first ends at twice the age at which it began.
    struct Phase {
        double end = 0;  ///< an age; it is infinite for the last phase
        double rate_of_firing = 0;
        double rate_of_passing = 0;  ///< on to the next phase
    };

    net::TransitionId transition = 0;
    std::vector<Phase> phases;

    [[nodiscard]] std::size_t phase_at(double age) const;
};

/// The phases of a transition that has one clock and such a delay, or else nothing.
[[nodiscard]] std::optional<Ageing> ageing_of(const simulation::EngineTables& tables, net::TransitionId id);

}  // namespace pnsim::experiment::splitting
