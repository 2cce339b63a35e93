// Unbounded nets: a firing sequence that proves them so (a pump), and their coverability graph.
#pragma once

#include <cstdint>
#include <optional>
#include <stop_token>
#include <vector>

#include "statespace/explicit/explorer.hpp"

namespace pnsim::statespace {

/// Looks for a self-covering firing sequence on the shortest paths to some of the newest states, for about `effort`
/// steps. A pump that it returns is proved to repeat for ever.
[[nodiscard]] std::optional<Pump> find_pump(const Explorer& explorer, std::uint64_t effort);

/// A shortest firing sequence from the initial marking to the state.
[[nodiscard]] Trace trace_to(const Explorer& explorer, StateId state);

/// The Karp-Miller coverability graph. Even in a net that is not monotone, each node is a limit of reachable markings,
/// because a place becomes omega only if the firings that increased it are proved to repeat.
struct Coverability {
    struct Node {
        Marking marking;
        std::uint32_t parent = none;
        TransitionId by = none;
        bool expanded = false;
    };
    std::vector<Node> nodes;
    std::vector<StateGraph::Edge> edges;
    bool covers_all = false;   ///< some node covers each reachable marking
    bool matches_all = false;  ///< each reachable marking also equals some node outside its omegas
};

/// Builds the graph. With `prune`, a node that another covers is not expanded, which is meant for monotone nets, whose
/// graphs can be vast.
[[nodiscard]] Coverability cover(const CoreNet& net, bool prune, std::size_t max_nodes, const std::stop_token& stop);

}  // namespace pnsim::statespace
