// The place and transition invariants of a net.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "pnsim/support/diagnostic.hpp"

namespace pnsim {

/// A weighted sum of places or of transitions. Weights and totals are exact and of any size, so they are kept as
/// decimal digits.
struct Invariant {
    /// A place or a transition, by its index, with its weight.
    struct Term {
        std::uint32_t node = 0;
        std::string weight;
    };
    std::vector<Term> terms;
    /// The constant weighted sum of the tokens. It is empty for a transition invariant.
    std::string total;
};

/// The semiflows and flows of a net, with the names that their terms index.
struct Invariants {
    /// The invariants of one kind.
    struct Family {
        std::vector<Invariant> members;
        /// It is false if a limit stopped the search. The members are then valid, but some are missing.
        bool complete = true;
    };

    std::string name;
    std::vector<std::string> places;
    std::vector<std::string> transitions;
    Family place_semiflows;       ///< all of minimal support
    Family transition_semiflows;  ///< all of minimal support
    Family place_flows;           ///< a basis, signs allowed
    Notes notes;

    [[nodiscard]] bool is_complete() const {
        return place_semiflows.complete && transition_semiflows.complete && place_flows.complete;
    }
};

}  // namespace pnsim
