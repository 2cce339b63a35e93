// Shrinks a net for questions about which markings of some places can be reached.
#pragma once

#include <span>

#include "statespace/properties/plain_net.hpp"

namespace pnsim::statespace::properties {

/// A net in which the observed places can have just the same tokens together. The other places, the deadlocks and the
/// order of the firings are not kept. The places keep their numbers and their bounds, and each move is the transition
/// of its own number. The net must be exact.
[[nodiscard]] PlainNet reduced_for(PlainNet net, std::span<const PlaceId> observed);

}  // namespace pnsim::statespace::properties
