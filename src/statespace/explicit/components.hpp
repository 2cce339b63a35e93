#pragma once

#include <functional>
#include <span>

#include "statespace/explicit/explorer.hpp"

namespace pnsim::statespace {

/// Visits each strongly connected set of expanded states that no edge leaves: once there, the net stays. It needs the
/// edges' targets.
void for_each_closed_class(const Explorer& explorer, const std::function<void(std::span<const StateId>)>& visit);

}  // namespace pnsim::statespace
