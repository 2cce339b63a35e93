// Weighted sums of tokens that no firing changes, and what follows from them.
#pragma once

#include <cstdint>
#include <vector>

#include "net/compiled_net.hpp"

namespace pnsim::net {

struct Weighted {
    std::uint32_t index = 0;
    Tokens weight = 0;

    bool operator==(const Weighted&) const = default;
};

struct ConservationLaw {
    std::vector<Weighted> places;  ///< in rising order, with weights above zero
    Tokens total = 0;
};

/// Every law returned is true, but the search gives up after work in proportion to the net, so some may be missing.
[[nodiscard]] std::vector<ConservationLaw> conservation_laws(const CompiledNet& net);

void apply_bounds(const std::vector<ConservationLaw>& laws, CompiledNet& net);

/// A pool is the one place of a law, outside the flows, that starts with tokens: `idle` in idle + busy = 3.
void mark_pools(const std::vector<ConservationLaw>& laws, CompiledNet& net);

}  // namespace pnsim::net
