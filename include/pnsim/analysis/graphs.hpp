// A net and its reachability graph as plain lists of vertices and edges. pnsim/boost_graph.hpp gives the same graphs to
// the algorithms of Boost.Graph.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pnsim/analysis/reach.hpp"

namespace pnsim {

/// A directed graph with data on each vertex, on each edge and on the whole. It may have loops and parallel edges.
template <class VertexData, class EdgeData, class GraphData>
struct EdgeList {
    struct Edge {
        std::size_t source = 0;  ///< index into `vertices`
        std::size_t target = 0;  ///< index into `vertices`
        EdgeData data;
    };

    std::vector<VertexData> vertices;
    std::vector<Edge> edges;
    GraphData data;
};

/// A place or a transition.
struct NetVertex {
    std::string name;
    bool is_place = false;
    Tokens tokens = 0;  ///< in the initial marking
};

/// An arc. An output arc leads from its transition to its place, and every other kind from its place to its transition.
struct NetEdge {
    ArcKind kind = ArcKind::input;
    std::optional<Tokens> weight;  ///< empty for a reset arc, and for a weight that is not a constant
};

/// The vertices of a net are its places and then its transitions, so transition t is vertex `places + t`.
struct NetSize {
    std::size_t places = 0;
    std::size_t transitions = 0;
};

/// The bipartite graph of the flattened net, with one edge for each arc. Throws Error for a bad model.
[[nodiscard]] EdgeList<NetVertex, NetEdge, NetSize> net_edge_list(const Net& net);

/// A reachable marking. Vertex 0 is the initial marking, and the others follow in breadth-first order.
struct MarkingVertex {
    std::vector<Tokens> marking;  ///< indexed like NodeNames::places
};

/// The firing of one transition.
struct FiringEdge {
    std::uint32_t transition = 0;  ///< index into NodeNames::transitions
};

/// The names of the places and transitions. The model's own come first, then the hidden parts of its holds.
struct NodeNames {
    std::vector<std::string> places;
    std::vector<std::string> transitions;
};

/// Which firings a reachability graph has, and how large it may be.
struct GraphOptions {
    bool plain = false;  ///< ignore all timing and priorities, and fire a hold in one step
    SearchLimits limits;
};

/// The whole reachability graph, under the rules of `reach`. It is never a part of the graph: this throws Error if the
/// net is unbounded, if a limit is met or if the search is stopped, and wherever `reach` throws.
[[nodiscard]] EdgeList<MarkingVertex, FiringEdge, NodeNames> reachability_edge_list(const Net& net,
                                                                                    const GraphOptions& options = {});

}  // namespace pnsim
