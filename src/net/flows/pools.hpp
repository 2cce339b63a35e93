// Pools of servers: places such as `idle`, whose tokens are taken for a while and given back.
#pragma once

#include <vector>

#include "net/flows/duty.hpp"
#include "net/structure/conservation.hpp"

namespace pnsim::net {

struct Pool {
    PlaceId place = 0;
    const ConservationLaw* law = nullptr;  ///< that keeps the number of its tokens, in and out
};

/// Finds the pools and sets their Place::pool. It needs the flows, and comes before holds are expanded.
[[nodiscard]] std::vector<Pool> mark_pools(const Net& model, const std::vector<ConservationLaw>& laws,
                                           CompiledNet& net);

/// Of a pool whose servers come and go. The formulas count tokens of the pool.
struct Staffing {
    PlaceId pool = 0;
    Code at_work;
    /// Those that have not left for a break, a repair or the end of a shift; but none while a condition on the start
    /// of service keeps them from working.
    Code on_duty;
    /// The places, the pool among them, whose tokens stand for servers that have not left, and for how many each.
    std::vector<std::pair<PlaceId, double>> servers_per_token;
};

/// One for each pool that is not always on duty in full, or whose idle servers rest elsewhere. It needs the stations.
[[nodiscard]] std::vector<Staffing> staffing_of(const std::vector<Pool>& pools, const CompiledNet& net,
                                                const Environment& environment);

}  // namespace pnsim::net
