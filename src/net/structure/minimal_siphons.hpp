// Lists the minimal siphons or traps of a net. There may be exponentially many.
#pragma once

#include <functional>
#include <span>

#include "net/structure/largest_siphon.hpp"
#include "net/structure/work_limit.hpp"

namespace pnsim::net {

/// Visits each minimal non-empty set of that kind once, with its places in rising order. Returns false if the limit
/// stopped the search.
bool for_each_minimal(const OrdinaryArcs& arcs, SetKind kind, WorkLimit limit,
                      const std::function<void(std::span<const PlaceId>)>& visit);

}  // namespace pnsim::net
