// Conservation laws, or P-semiflows: weighted sums of tokens that no firing changes.
#pragma once

#include <optional>
#include <vector>

#include "net/semantics/core_net.hpp"
#include "net/structure/elimination.hpp"

namespace pnsim::net {

using Weighted = Entry<Tokens>;

/// A P-semiflow, and the value that its weighted sum has in every reachable marking.
struct ConservationLaw {
    std::vector<Weighted> places;  ///< in rising order, with weights above zero
    Tokens total = 0;
};

/// Whether every firing changes the place by the same number: the arcs have no formula and no reset, and no tokens are
/// lost when the place is full.
[[nodiscard]] bool is_plain_sum(const CoreNet& net, const Transition& transition, const ArcEffect& effect);
/// Returns the rows of the incidence matrix. A place that some firing changes by a varying number has no row.
[[nodiscard]] std::vector<std::optional<Sparse<Tokens>>> changes_by_place(const CoreNet& net);

/// Every law returned is true, but the search gives up after work in proportion to the net, so some may be missing.
[[nodiscard]] std::vector<ConservationLaw> conservation_laws(const CoreNet& net);

/// Lowers the bound of each place to what the laws allow.
void apply_bounds(const std::vector<ConservationLaw>& laws, CoreNet& net);

}  // namespace pnsim::net
