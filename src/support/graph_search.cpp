// The one source file that includes Boost.Graph's searches.
#include "support/graph_search.hpp"

#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <iterator>

namespace pnsim {

struct BreadthFirstSearch::Graph {
    Graph(std::size_t vertices, std::span<const Edge> list)
        : edges(boost::edges_are_unsorted_multi_pass, list.begin(), list.end(), vertices),
          colours(vertices, boost::white_color) {}

    boost::compressed_sparse_row_graph<> edges;
    std::vector<boost::default_color_type> colours;  ///< white until the vertex is reached
    boost::queue<std::size_t> queue;
};

BreadthFirstSearch::BreadthFirstSearch(std::size_t vertices, std::span<const Edge> edges)
    : graph_(new Graph(vertices, edges), [](Graph* graph) { delete graph; }) {}

std::vector<std::size_t> BreadthFirstSearch::from(std::vector<std::size_t> starts) {
    std::erase_if(starts, [&](std::size_t start) { return has_reached(start); });
    const boost::identity_property_map number;
    std::vector<std::size_t> reached;
    const auto record = boost::write_property(number, std::back_inserter(reached), boost::on_discover_vertex());
    boost::breadth_first_visit(graph_->edges, starts.begin(), starts.end(), graph_->queue,
                               boost::make_bfs_visitor(record),
                               boost::make_iterator_property_map(graph_->colours.begin(), number));
    return reached;
}

bool BreadthFirstSearch::has_reached(std::size_t vertex) const { return graph_->colours[vertex] != boost::white_color; }

}  // namespace pnsim
