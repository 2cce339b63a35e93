// Has Graphviz order the nodes of each column of a net, and give them their heights.
#include <algorithm>
#include <cmath>
#include <map>

#include "graphviz/geometry.hpp"
#include "support/disjoint_sets.hpp"

namespace pnsim::graphviz {
namespace {

/// An edge that has no say in where the nodes go.
bool is_loose(const Diagram::Edge& edge) { return edge.attributes.contains("constraint"); }

/// The sets of nodes that the other edges connect.
DisjointSets blocks_of(const Diagram& diagram) {
    DisjointSets blocks(diagram.nodes.size());
    for (const Diagram::Edge& edge : diagram.edges) {
        if (!is_loose(edge)) blocks.unite(static_cast<std::uint32_t>(edge.from), static_cast<std::uint32_t>(edge.to));
    }
    return blocks;
}

/// Joins the unconnected parts by a last node that is not drawn. Graphviz would stack them from the bottom up.
void add_root(Diagram& diagram) {
    DisjointSets parts = blocks_of(diagram);
    std::vector<std::size_t> firsts{0};
    for (std::uint32_t n = 1; n < diagram.nodes.size(); ++n) {
        if (parts.unite(0, n)) firsts.push_back(n);
    }
    if (firsts.size() < 2) return;
    for (const std::size_t first : firsts)
        diagram.edges.push_back({diagram.nodes.size(), first, {{"weight", "0"}, {"dir", "forward"}}});
    diagram.nodes.push_back({{{"label", ""}, {"width", "0.01"}, {"height", "0.01"}}});
}

/// The diagram that Graphviz lays out. Each node is a box with room for its label. The boxes are equally high where
/// they can be, so that the shapes of a chain stand in line.
Diagram skeleton_of(Diagram diagram, std::span<const Outline> outlines) {
    diagram.caption.clear();
    diagram.legend.clear();
    std::erase_if(diagram.edges, is_loose);
    diagram.node_defaults["shape"] = "box";
    std::vector<int> degrees(diagram.nodes.size());
    for (const Diagram::Edge& edge : diagram.edges) {
        ++degrees[edge.from];
        ++degrees[edge.to];
    }
    constexpr double highest_row = 98;
    double row = 0;
    for (const Outline& outline : outlines) row = std::clamp(outline.size.y + outline.words.y + 13, row, highest_row);
    for (std::size_t n = 0; n < outlines.size(); ++n) {
        const Outline& outline = outlines[n];
        // A frame must hold the whole label, which lies on one side of the centre.
        const bool is_in_a_row = outline.size.y + outline.words.y < row && diagram.nodes[n].box == Diagram::outside;
        const double height = is_in_a_row ? row : std::max(row, outline.size.y + 2 * outline.words.y);
        diagram.nodes[n].attributes = {{"label", ""},
                                       {"width", in_inches(std::max(outline.size.x, outline.words.x))},
                                       {"height", in_inches(height)}};
    }
    const auto has_label = [](const Diagram::Edge& edge) { return edge.attributes.contains("label"); };
    // A wide fan needs a wide gap, which the column of the edges' labels halves.
    const double gap = 24 + 5 * std::min(16, degrees.empty() ? 0 : std::ranges::max(degrees));
    diagram.graph["ranksep"] = in_inches(std::ranges::any_of(diagram.edges, has_label) ? 1.5 * gap : gap);
    diagram.graph["nodesep"] = in_inches(12);
    choose_effort(diagram);
    add_root(diagram);
    return diagram;
}

/// Turns each node upside down, with its edges, about half the height that `axes` has for it.
Placement mirrored(Placement placed, const Diagram& diagram, const std::vector<double>& axes) {
    for (std::size_t n = 0; n < axes.size(); ++n) placed.nodes[n].centre.y = axes[n] - placed.nodes[n].centre.y;
    for (std::size_t e = 0; e < diagram.edges.size(); ++e) {
        const double axis = axes[diagram.edges[e].from];
        placed.edges[e].label.y = axis - placed.edges[e].label.y;
        for (Point& point : placed.edges[e].curve) point.y = axis - point.y;
    }
    return placed;
}

/// To avoid crossings, Graphviz may turn the order of repeated parts upside down.
void put_first_on_top(Placement& placed, const Diagram& diagram) {
    const Point first = placed.nodes.front().centre;
    std::size_t last = 0;
    while (last + 1 < diagram.nodes.size() && std::abs(placed.nodes[last + 1].centre.x - first.x) < 1) ++last;
    if (placed.nodes[last].centre.y > first.y)
        placed = mirrored(placed, diagram, std::vector<double>(diagram.nodes.size()));
}

/// Turns every block upside down where it stands, if its pools then face the neighbours that share them.
void face_neighbours(Placement& placed, const Diagram& diagram) {
    DisjointSets blocks = blocks_of(diagram);
    std::map<std::uint32_t, std::vector<double>> heights;
    const auto heights_around = [&](std::size_t node) -> std::vector<double>& {
        return heights[blocks.find(static_cast<std::uint32_t>(node))];
    };
    for (std::size_t n = 0; n < diagram.nodes.size(); ++n) {
        const auto [centre, size, words] = placed.nodes[n];
        heights_around(n).insert(heights_around(n).end(), {centre.y - size.y / 2, centre.y + size.y / 2});
    }
    for (std::size_t e = 0; e < diagram.edges.size(); ++e) {
        for (const Point point : placed.edges[e].curve) heights_around(diagram.edges[e].from).push_back(point.y);
    }
    std::vector<double> axes;
    for (std::size_t n = 0; n < diagram.nodes.size(); ++n)
        axes.push_back(std::ranges::min(heights_around(n)) + std::ranges::max(heights_around(n)));
    // The square root makes many short edges count for more than the one that closes a ring.
    const auto stretch = [&](const Placement& placement) {
        double sum = 0;
        for (const Diagram::Edge& edge : diagram.edges)
            sum += std::sqrt(std::abs(placement.nodes[edge.from].centre.y - placement.nodes[edge.to].centre.y));
        return sum;
    };
    if (Placement turned = mirrored(placed, diagram, axes); stretch(turned) < stretch(placed))
        placed = std::move(turned);
}

}  // namespace

Placement place_in_rows(const Diagram& diagram, std::span<const Outline> outlines) {
    Placement placed = lay_out(skeleton_of(diagram, outlines));
    std::vector<Placement::Edge> edges;
    auto next = placed.edges.begin();
    for (const Diagram::Edge& edge : diagram.edges) edges.push_back(is_loose(edge) ? Placement::Edge{} : *next++);
    placed.edges = std::move(edges);
    if (diagram.boxes.empty() && !diagram.nodes.empty()) {
        put_first_on_top(placed, diagram);
        if (std::ranges::any_of(diagram.edges, is_loose)) face_neighbours(placed, diagram);
    }
    // A loose edge runs at the height of its place.
    for (std::size_t e = 0; e < diagram.edges.size(); ++e) {
        const Diagram::Edge& edge = diagram.edges[e];
        if (is_loose(edge))
            placed.edges[e].curve.assign(4, placed.nodes[outlines[edge.from].is_round ? edge.from : edge.to].centre);
    }
    return placed;
}

}  // namespace pnsim::graphviz
