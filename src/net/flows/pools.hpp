// Pools of servers: places such as `idle`, whose tokens are taken for a while and given back.
#pragma once

#include <vector>

#include "net/flows/duty.hpp"
#include "net/structure/conservation.hpp"

namespace pnsim::net {

/// A place that holds idle servers.
struct Pool {
    PlaceId place = 0;
    const ConservationLaw* law = nullptr;  ///< the place invariant that counts its servers, idle or not
};

/// Finds the pools and sets their PlaceUse::pool. It needs the flows, and comes before holds are expanded.
[[nodiscard]] std::vector<Pool> mark_pools(const Net& model, const std::vector<ConservationLaw>& laws,
                                           CompiledNet& net);

/// How many servers of a pool are at work and on duty, as formulas that count in tokens of the pool.
struct Staffing {
    PlaceId pool = 0;
    Code at_work;
    /// The servers that have not left for a break, a repair or the end of a shift. It is 0 while a condition on the
    /// start of service keeps them from working.
    Code on_duty;
    /// The places, the pool among them, whose tokens stand for servers that have not left, and for how many each.
    std::vector<std::pair<PlaceId, double>> servers_per_token;
};

/// Returns the staffing of each pool that is not always on duty in full, or whose idle servers rest in other places.
/// CompiledNet::stations must be set.
[[nodiscard]] std::vector<Staffing> staffing_of(const std::vector<Pool>& pools, const CompiledNet& net,
                                                const Environment& environment);

}  // namespace pnsim::net
