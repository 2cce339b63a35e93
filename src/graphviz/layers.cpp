// Estimates the cost of Graphviz's layered layout from the number of layers that the edges cross.
#include <algorithm>
#include <tuple>
#include <utility>

#include "graphviz/diagram.hpp"

namespace pnsim::graphviz {
namespace {

std::size_t pieces_of(const Diagram& diagram) {
    std::vector<std::tuple<std::size_t, std::size_t, std::size_t>> spans;
    for (const Diagram::Edge& edge : diagram.edges) {
        const auto least = edge.attributes.find("minlen");
        if (edge.from == edge.to) continue;
        spans.emplace_back(std::min(edge.from, edge.to), std::max(edge.from, edge.to),
                           least == edge.attributes.end() ? 1 : std::stoul(least->second));
    }
    std::ranges::sort(spans);
    std::vector<std::size_t> layers(diagram.nodes.size());
    for (const auto& [upper, lower, length] : spans) layers[lower] = std::max(layers[lower], layers[upper] + length);
    std::size_t pieces = 0;
    for (const Diagram::Edge& edge : diagram.edges) {
        const auto [upper, lower] = std::minmax(layers[edge.from], layers[edge.to]);
        pieces += std::max<std::size_t>(1, lower - upper);
    }
    return pieces;
}

}  // namespace

bool is_quick_to_lay_out(const Diagram& diagram) { return pieces_of(diagram) <= 4000; }

void choose_effort(Diagram& diagram) {
    const std::size_t pieces = pieces_of(diagram);
    if (pieces > 300) diagram.graph.insert({{"nslimit", "1"}, {"nslimit1", "1"}, {"mclimit", "0.3"}});
    if (pieces > 1500) diagram.graph.insert({{"splines", "line"}, {"outputorder", "edgesfirst"}});
}

}  // namespace pnsim::graphviz
