// Weighted sums of tokens that no firing changes, and what follows from them.
#pragma once

#include <optional>
#include <vector>

#include "net/semantics/compiled_net.hpp"
#include "net/structure/elimination.hpp"

namespace pnsim::net {

using Weighted = Entry<Tokens>;

struct ConservationLaw {
    std::vector<Weighted> places;  ///< in rising order, with weights above zero
    Tokens total = 0;
};

/// Whether the link always changes its place by the same number: no formula, no reset, and no tokens lost when it is
/// full.
[[nodiscard]] bool is_plain_sum(const CompiledNet& net, const Transition& transition, const ArcEffect& effect);
/// The rows of the incidence matrix. A place with a link that is not a plain sum has none.
[[nodiscard]] std::vector<std::optional<Sparse<Tokens>>> changes_by_place(const CompiledNet& net);

/// Every law returned is true, but the search gives up after work in proportion to the net, so some may be missing.
[[nodiscard]] std::vector<ConservationLaw> conservation_laws(const CompiledNet& net);

void apply_bounds(const std::vector<ConservationLaw>& laws, CompiledNet& net);

}  // namespace pnsim::net
