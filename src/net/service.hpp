#pragma once

#include <optional>
#include <span>
#include <vector>

#include "net/compiled_net.hpp"

namespace pnsim::net {

/// Who serves the customers in one place of a flow.
struct Service {
    std::vector<TransitionId> servers;  ///< none: they all wait
    /// How many tokens each clock of the only server has in service. The rest wait. Nothing if that is unclear.
    std::optional<Tokens> served_per_clock;
};

/// A customer is served while the only timed transition that can take it has a clock for it, and waits while only
/// immediate ones can. Where both kinds can, it waits if an immediate one would move it on to be served: the timed
/// ones are then its patience.
[[nodiscard]] Service service_in(const CompiledNet& net, PlaceId place, std::span<const TransitionId> takers);

}  // namespace pnsim::net
