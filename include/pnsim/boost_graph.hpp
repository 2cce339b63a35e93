// A net and its reachability graph as graphs of Boost.Graph. This is the only public header that needs Boost (1.74 or
// later, headers only), so pnsim.hpp leaves it out. No Boost type crosses into the compiled library, so a program may
// use another version of Boost than the library was built with.
#pragma once

#include <boost/graph/adjacency_list.hpp>
#include <cstddef>
#include <utility>

#include "pnsim/analysis/graphs.hpp"

namespace pnsim {

/// A graph whose vertices are the numbers from 0. Its data are bundled properties: `graph[vertex]`, `graph[edge]` and
/// `graph[boost::graph_bundle]`.
template <class VertexData, class EdgeData, class GraphData>
using BoostGraph =
    boost::adjacency_list<boost::vecS, boost::vecS, boost::bidirectionalS, VertexData, EdgeData, GraphData>;

using NetGraph = BoostGraph<NetVertex, NetEdge, NetSize>;
using ReachabilityGraph = BoostGraph<MarkingVertex, FiringEdge, NodeNames>;

/// The same graph, with the same vertex numbers.
template <class VertexData, class EdgeData, class GraphData>
[[nodiscard]] BoostGraph<VertexData, EdgeData, GraphData> to_boost_graph(
    EdgeList<VertexData, EdgeData, GraphData> list) {
    BoostGraph<VertexData, EdgeData, GraphData> graph(list.vertices.size(), list.data);
    for (std::size_t vertex = 0; vertex < list.vertices.size(); ++vertex)
        graph[vertex] = std::move(list.vertices[vertex]);
    for (const auto& edge : list.edges) boost::add_edge(edge.source, edge.target, edge.data, graph);
    return graph;
}

/// The places, transitions and arcs of the flattened net. Throws Error for a bad model.
[[nodiscard]] inline NetGraph net_graph(const Net& net) { return to_boost_graph(net_edge_list(net)); }

/// The whole reachability graph. Throws Error if the net is unbounded, a limit is met or the search is stopped.
[[nodiscard]] inline ReachabilityGraph reachability_graph(const Net& net, const GraphOptions& options = {}) {
    return to_boost_graph(reachability_edge_list(net, options));
}

}  // namespace pnsim
