// Finds the strongly connected components of a reachability graph.
#pragma once

#include <functional>
#include <span>

#include "statespace/explicit/listed_space.hpp"

namespace pnsim::statespace {

/// A strongly connected component, while it is being visited.
struct Component {
    std::span<const StateId> members;
    bool is_closed = false;  ///< no edge leaves it
    bool has_cycle = false;
    const StateId* links = nullptr;

    /// Whether an edge from a member to this state stays inside.
    [[nodiscard]] bool keeps(StateId target) const { return links[target] != none; }
};

/// Visits each component that is closed or has a cycle. The states that have no edges in the table are in none.
void for_each_component(const EdgeTable& edges, std::size_t states, const std::function<void(const Component&)>& visit);

}  // namespace pnsim::statespace
