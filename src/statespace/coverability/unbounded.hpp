// Nets with endlessly many markings: the proof that they have, and a finite picture of them.
#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>
#include <vector>

#include "statespace/explicit/explorer.hpp"

namespace pnsim::statespace {

/// Looks along the shortest paths to some of the newest states, for about `effort` steps. A pump that it returns is
/// proved to repeat for ever.
[[nodiscard]] std::optional<Pump> find_pump(const Explorer& explorer, std::uint64_t effort);

[[nodiscard]] Trace trace_to(const Explorer& explorer, StateId state);

/// Karp and Miller's graph. Each node is a limit of reachable markings, in any net: omega is put only where the
/// firings that led to it are proved to repeat.
struct Coverability {
    struct Node {
        Marking marking;
        std::uint32_t parent = none;
        TransitionId by = none;
        bool expanded = false;
    };
    std::vector<Node> nodes;
    std::vector<StateGraph::Edge> edges;
    bool covers_all = false;   ///< every reachable marking is at most some node
    bool matches_all = false;  ///< and equals one but for its omegas
};

/// With `prune`, a node that another covers is not followed. That is for monotone nets, whose graphs can be vast.
[[nodiscard]] Coverability cover(const CompiledNet& net, bool prune, std::size_t max_nodes,
                                 const std::stop_token& stop);

}  // namespace pnsim::statespace
