// Boost.Graph's algorithms on a net and on its reachability graph: two processes take two locks in opposite orders.
#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/strong_components.hpp>
#include <iostream>
#include <pnsim/boost_graph.hpp>
#include <pnsim/pnsim.hpp>
#include <vector>

template <class Graph>
std::size_t count_strong_components(const Graph& graph) {
    std::vector<std::size_t> component(num_vertices(graph));
    return boost::strong_components(
        graph, boost::make_iterator_property_map(component.begin(), get(boost::vertex_index, graph)));
}

int main() try {
    const pnsim::Net net = pnsim::read_net(R"(
        place a = 1, b = 1, idle1 = 1, idle2 = 1
        first1: idle1, a -> has_a
        second1: has_a, b -> idle1, a, b
        first2: idle2, b -> has_b
        second2: has_b, a -> idle2, a, b)",
                                           "locks.pn");
    std::cout << "strong components of the net: " << count_strong_components(pnsim::net_graph(net)) << '\n';

    const pnsim::ReachabilityGraph graph = pnsim::reachability_graph(net);
    std::cout << "strong components of its " << num_vertices(graph) << " markings: " << count_strong_components(graph)
              << '\n';

    std::vector<std::size_t> distance(num_vertices(graph));
    const auto record = boost::record_distances(
        boost::make_iterator_property_map(distance.begin(), get(boost::vertex_index, graph)), boost::on_tree_edge());
    boost::breadth_first_search(graph, 0, boost::visitor(boost::make_bfs_visitor(record)));
    for (std::size_t state = 0; state < num_vertices(graph); ++state) {
        if (out_degree(state, graph) == 0) std::cout << "deadlock after " << distance[state] << " firings\n";
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
