// Lays a net out as its file draws it: arcs run straight between their bends, and labels go where there is room.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "graphviz/geometry.hpp"

namespace pnsim::graphviz {
namespace {

constexpr double gap_to_words = 3;

/// An axis-aligned rectangle that a node or a label covers.
struct Patch {
    Point centre;
    Point size;

    [[nodiscard]] bool overlaps(const Patch& other) const {
        return 2 * std::abs(centre.x - other.centre.x) < size.x + other.size.x &&
               2 * std::abs(centre.y - other.centre.y) < size.y + other.size.y;
    }

    /// The separating axis test: the line crosses the patch unless an axis or the line itself separates them.
    [[nodiscard]] bool is_crossed_by(const std::pair<Point, Point>& line) const {
        const auto [a, b] = line;
        const Point run{b.x - a.x, b.y - a.y};
        return overlaps({{(a.x + b.x) / 2, (a.y + b.y) / 2}, {std::abs(run.x), std::abs(run.y)}}) &&
               2 * std::abs(run.x * (centre.y - a.y) - run.y * (centre.x - a.x)) <
                   std::abs(run.x) * size.y + std::abs(run.y) * size.x;
    }
};

/// The candidate positions for a node's label, in order of preference: below, above, right, left and the corners.
std::vector<Patch> spots_around(Point centre, const Outline& outline) {
    const Point off{(outline.size.x + outline.words.x) / 2 + gap_to_words,
                    (outline.size.y + outline.words.y) / 2 + gap_to_words};
    std::vector<Patch> spots;
    for (const Point side : {Point{0, -1}, {0, 1}, {1, 0}, {-1, 0}, {1, -1}, {-1, -1}, {1, 1}, {-1, 1}}) {
        const double nearer = side.x != 0 && side.y != 0 ? gap_to_words : 0;
        spots.push_back({{centre.x + side.x * (off.x - nearer), centre.y + side.y * (off.y - nearer)}, outline.words});
    }
    return spots;
}

/// The candidate positions for an arc's label: on either side, at the middle or nearer an end.
std::vector<Patch> spots_along(Point from, Point to, Point size) {
    const Point normal = towards({}, {from.y - to.y, to.x - from.x}, from.x <= to.x ? 1 : -1);
    const double off = (std::abs(normal.x) * size.x + std::abs(normal.y) * size.y) / 2 + 1;
    std::vector<Patch> spots;
    for (const double share : {0.5, 0.3, 0.7}) {
        const Point on = towards(from, to, share * distance(from, to));
        for (const double side : {off, -off}) spots.push_back({{on.x + side * normal.x, on.y + side * normal.y}, size});
    }
    return spots;
}

/// Places labels greedily, one after another.
class LabelPlacer {
public:
    std::vector<Patch> taken;
    std::vector<std::pair<Point, Point>> lines;
    int clashes = 0;

    /// Occupies the first of the least obstructed spots, and returns its centre.
    Point take_best(const std::vector<Patch>& spots) {
        constexpr int cost_of_covering = 3;  // words on words are harder to read than words on a line
        Patch all{spots.front().centre, {}};
        for (const Patch& spot : spots) {
            all.size = {std::max(all.size.x, 2 * std::abs(spot.centre.x - all.centre.x) + spot.size.x),
                        std::max(all.size.y, 2 * std::abs(spot.centre.y - all.centre.y) + spot.size.y)};
        }
        std::vector<int> costs(spots.size());
        for (const auto& line : lines) {
            if (!all.is_crossed_by(line)) continue;
            for (std::size_t s = 0; s < spots.size(); ++s) costs[s] += spots[s].is_crossed_by(line) ? 1 : 0;
        }
        for (const Patch& other : taken) {
            if (!all.overlaps(other)) continue;
            for (std::size_t s = 0; s < spots.size(); ++s) costs[s] += spots[s].overlaps(other) ? cost_of_covering : 0;
        }
        const auto best = std::ranges::min_element(costs);
        clashes += *best;
        return taken.emplace_back(spots[best - costs.begin()]).centre;
    }
};

/// Orders an arc's bends from its source, which some tools do not. It drops those inside a node, because some tools
/// list the ends too.
std::vector<Point> bends_between(Point from, Point to, std::vector<Point> bends) {
    constexpr double nearest = 32;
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

/// The corners of each edge, from centre to centre. Straight ones between the same two nodes are bent apart.
std::vector<std::vector<Point>> paths_of(const Diagram& diagram, const Drawing& drawing) {
    constexpr double apart = 14;
    std::vector<std::vector<Point>> paths;
    std::map<std::pair<std::size_t, std::size_t>, std::vector<std::size_t>> straight;
    for (const Diagram::Edge& edge : diagram.edges) {
        const Point from = drawing.centres[edge.from];
        const Point to = drawing.centres[edge.to];
        std::vector<Point> path = bends_between(from, to, drawing.bends[paths.size()]);
        if (path.empty()) straight[std::minmax(edge.from, edge.to)].push_back(paths.size());
        path.insert(path.begin(), from);
        path.push_back(to);
        paths.push_back(std::move(path));
    }
    for (const auto& [ends, edges] : straight) {
        const Point a = drawing.centres[ends.first];
        const Point b = drawing.centres[ends.second];
        for (std::size_t i = 0; i < edges.size() && edges.size() > 1; ++i) {
            const double lane = static_cast<double>(i) - static_cast<double>(edges.size() - 1) / 2;
            const Point off = towards({}, {a.y - b.y, b.x - a.x}, apart * lane);
            paths[edges[i]].insert(paths[edges[i]].begin() + 1, {(a.x + b.x) / 2 + off.x, (a.y + b.y) / 2 + off.y});
        }
    }
    return paths;
}

/// Writes a polyline as the spline that Graphviz needs: each straight piece has its ends as control points.
std::string curve_along(std::vector<Point> path, const Outline& from, const Outline& to, bool has_head) {
    const Point before = path[path.size() - 2];
    const Point tip = to.rim(path.back(), before);
    path.front() = from.rim(path.front(), path[1]);
    path.back() = has_head ? towards(tip, before, head_length) : tip;
    std::string curve = (has_head ? "e," + text_of(tip) + " " : "") + text_of(path.front());
    for (std::size_t i = 1; i < path.size(); ++i)
        curve += fmt::format(" {0} {1} {1}", text_of(path[i - 1]), text_of(path[i]));
    return curve;
}

/// Places the nodes, arcs and labels, and returns a measure of how much the labels still overlap.
int place(Diagram& diagram, std::span<const Outline> outlines, const Drawing& drawing) {
    // Each label is tested against everything else, which takes too long in a large drawing. There Graphviz places
    // them.
    constexpr std::size_t max_tries = 200'000'000;
    const std::vector<std::vector<Point>> paths = paths_of(diagram, drawing);
    LabelPlacer placer;
    std::vector<std::size_t> weighted;
    for (std::size_t e = 0; e < paths.size(); ++e) {
        Diagram::Edge& edge = diagram.edges[e];
        edge.attributes["pos"] = curve_along(paths[e], outlines[edge.from], outlines[edge.to], has_head(edge));
        for (std::size_t i = 1; i < paths[e].size(); ++i) placer.lines.emplace_back(paths[e][i - 1], paths[e][i]);
        if (edge.attributes.contains("xlabel")) weighted.push_back(e);
    }
    for (std::size_t n = 0; n < outlines.size(); ++n) {
        diagram.nodes[n].attributes["pos"] = text_of(drawing.centres[n]);
        placer.taken.push_back({drawing.centres[n], outlines[n].size});
    }
    const std::size_t texts = outlines.size() + weighted.size();
    if (texts * (texts + placer.lines.size()) > max_tries) return 0;
    for (std::size_t n = 0; n < outlines.size(); ++n)
        diagram.nodes[n].attributes["xlp"] = text_of(placer.take_best(spots_around(drawing.centres[n], outlines[n])));
    for (const std::size_t e : weighted) {
        Attributes& attributes = diagram.edges[e].attributes;
        const std::size_t middle = paths[e].size() / 2;
        attributes["xlp"] = text_of(
            placer.take_best(spots_along(paths[e][middle - 1], paths[e][middle], size_of_text(attributes["xlabel"]))));
    }
    return placer.clashes;
}

}  // namespace

void place_as_drawn(Diagram& diagram, std::span<const Outline> outlines, Drawing drawing) {
    constexpr std::size_t max_to_enlarge = 200;
    constexpr double growth = 1.2;
    const auto grow = [](Point& point) { point = {point.x * growth, point.y * growth}; };
    diagram.is_placed = true;
    int least = place(diagram, outlines, drawing);
    for (int tries = 0; tries < 4 && least > 0 && outlines.size() <= max_to_enlarge; ++tries) {
        std::ranges::for_each(drawing.centres, grow);
        for (std::vector<Point>& bends : drawing.bends) std::ranges::for_each(bends, grow);
        Diagram larger = diagram;
        if (const int clashes = place(larger, outlines, drawing); clashes < least) {
            least = clashes;
            diagram = std::move(larger);
        }
    }
}

}  // namespace pnsim::graphviz
