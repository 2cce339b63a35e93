#pragma once

#include <optional>
#include <span>
#include <vector>

#include "net/compiled_net.hpp"

namespace pnsim::net {

/// Who serves the customers in one place of a flow.
struct Service {
    std::vector<TransitionId> servers;  ///< none: they all wait
    /// How many tokens each clock of the first server has in service. The rest wait. Nothing if that is unclear.
    std::optional<Tokens> served_per_clock;
};

/// All wait if an immediate transition would move them on to be served: the timed ones are then their patience.
/// Otherwise a customer is served while a timed transition has a clock for it. Beside such a server, a reset, a
/// deadline and, in a queue, a patience with `servers=inf` are only other ways out.
[[nodiscard]] Service service_in(const CompiledNet& net, PlaceId place, std::span<const TransitionId> takers);

}  // namespace pnsim::net
