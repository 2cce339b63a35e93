// Prepares the drawing that a file has of its net, so that it looks as in the editor that made it.
#include <algorithm>
#include <cmath>

#include "graphviz/geometry.hpp"

namespace pnsim::graphviz {
namespace {

/// Orders an arc's bends from its source, which some tools do not. It drops those inside a node, because some tools
/// list the ends too.
std::vector<Point> bends_between(Point from, Point to, std::vector<Point> bends) {
    constexpr double nearest = 28;
    constexpr double farthest = 200'000;
    std::erase_if(bends, [&](Point bend) {
        const auto [nearer, farther] = std::minmax({distance(bend, from), distance(bend, to)});
        return nearer <= nearest || !(farther < farthest);
    });
    const auto legs = [&](Point first, Point last) {
        return distance(first, bends.front()) + distance(bends.back(), last);
    };
    if (!bends.empty() && legs(to, from) < legs(from, to)) std::ranges::reverse(bends);
    return bends;
}

/// A straight arc through a third node reads as two arcs of that node. This finds the smallest way round, if any is
/// free: first by one bend in the middle, and else by two.
std::vector<Point> detour(const Diagram::Edge& edge, std::span<const Point> centres,
                          std::span<const Outline> outlines) {
    const Point from = centres[edge.from];
    const Point to = centres[edge.to];
    const auto obstacle = node_in_the_way(edge, from, to, centres, outlines, 1);
    if (!obstacle) return {};
    const double away = offset_from_line(centres[*obstacle], from, to) > 0 ? -1 : 1;
    const auto is_free = [&](Point a, Point b) { return !node_in_the_way(edge, a, b, centres, outlines, 5); };
    const auto beside = [&](double along, double offset) {
        const Point on = towards(from, to, along);
        const Point off = towards({}, {from.y - to.y, to.x - from.x}, offset);
        return Point{on.x + off.x, on.y + off.y};
    };
    const double length = distance(from, to);
    for (const double offset : {16 * away, 30 * away, -30 * away, 44 * away, -44 * away}) {
        if (const Point middle = beside(length / 2, offset); is_free(from, middle) && is_free(middle, to))
            return {middle};
        const double lead = std::min(length / 3, 40.0);
        const Point first = beside(lead, offset);
        const Point last = beside(length - lead, offset);
        if (is_free(from, first) && is_free(first, last) && is_free(last, to)) return {first, last};
    }
    return {};
}

}  // namespace

void tidy(Drawing& drawing, Diagram& diagram, std::span<Outline> outlines) {
    constexpr std::size_t max_edges_for_detours = 1000;
    std::vector<Point> directions(outlines.size());  // how much of its arcs runs along each axis
    const auto add_direction = [&](std::size_t node, Point aim) {
        const Point centre = drawing.centres[node];
        const Point unit = towards({}, {aim.x - centre.x, aim.y - centre.y}, 1);
        directions[node] = {directions[node].x + std::abs(unit.x), directions[node].y + std::abs(unit.y)};
    };
    for (std::size_t e = 0; e < diagram.edges.size(); ++e) {
        const Diagram::Edge& edge = diagram.edges[e];
        std::vector<Point>& bends = drawing.bends[e];
        bends = bends_between(drawing.centres[edge.from], drawing.centres[edge.to], std::move(bends));
        add_direction(edge.from, bends.empty() ? drawing.centres[edge.to] : bends.front());
        add_direction(edge.to, bends.empty() ? drawing.centres[edge.from] : bends.back());
    }
    for (std::size_t n = 0; n < outlines.size(); ++n) {
        if (directions[n].y <= 1.3 * directions[n].x) continue;
        std::swap(outlines[n].size.x, outlines[n].size.y);
        std::swap(diagram.nodes[n].attributes["width"], diagram.nodes[n].attributes["height"]);
    }
    for (std::size_t e = 0; e < diagram.edges.size() && diagram.edges.size() <= max_edges_for_detours; ++e) {
        if (drawing.bends[e].empty()) drawing.bends[e] = detour(diagram.edges[e], drawing.centres, outlines);
    }
}

}  // namespace pnsim::graphviz
