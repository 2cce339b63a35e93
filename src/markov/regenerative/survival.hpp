// Whether a general clock survives the firing of another transition.
#pragma once

#include "markov/markov_net.hpp"
#include "net/semantics/marking_rule.hpp"

namespace pnsim::markov {

/// A firing, with the markings around it.
struct MarkedFiring {
    TransitionId transition = 0;
    const Marking& before;
    const Marking& after;
};

/// The probability that the one clock of `timed` runs on. It is 0 if the clock is dropped, even if a new one starts.
/// Throws Error if an aged clock would be kept for later, or if the marking does not tell whose token is taken.
[[nodiscard]] double survival_of_clock(const CoreNet& net, TransitionId timed, bool is_aged,
                                       const MarkedFiring& firing);

}  // namespace pnsim::markov
