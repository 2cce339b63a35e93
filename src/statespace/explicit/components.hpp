// Finds the terminal strongly connected components of a reachability graph.
#pragma once

#include <functional>
#include <span>

#include "statespace/explicit/explorer.hpp"

namespace pnsim::statespace {

/// Visits each closed class: a strongly connected set of expanded states that no edge leaves. The explorer must have
/// kept the targets of its edges.
void for_each_closed_class(const Explorer& explorer, const std::function<void(std::span<const StateId>)>& visit);

}  // namespace pnsim::statespace
