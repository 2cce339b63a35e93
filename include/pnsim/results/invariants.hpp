#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace pnsim {

/// Weights and totals are exact and of any size, so they are kept as decimal digits.
struct Invariant {
    struct Term {
        std::uint32_t node = 0;
        std::string weight;
    };
    std::vector<Term> terms;
    std::string total;  ///< of the weighted tokens; empty for transitions
};

struct Invariants {
    struct Family {
        std::vector<Invariant> members;
        bool complete = true;  ///< else a limit stopped the search: all are true, but some are missing
    };

    std::string name;
    std::vector<std::string> places;
    std::vector<std::string> transitions;
    Family place_semiflows;       ///< all of minimal support
    Family transition_semiflows;  ///< all of minimal support
    Family place_flows;           ///< a basis, signs allowed
    std::vector<std::string> notes;

    [[nodiscard]] bool is_complete() const {
        return place_semiflows.complete && transition_semiflows.complete && place_flows.complete;
    }
};

}  // namespace pnsim
