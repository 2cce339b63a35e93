// Places a net whose nodes have their positions: arcs run straight between their bends, and labels go where there is
// room.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "graphviz/geometry.hpp"

namespace pnsim::graphviz {
namespace {

constexpr double gap_to_words = 3;

/// The candidate positions for a node's label, in order of preference: below, above, right, left, then below or above
/// but to one side of the centre, and last the corners.
std::vector<Patch> spots_around(Point centre, const Outline& outline) {
    const Point off{(outline.size.x + outline.words.x) / 2 + gap_to_words,
                    (outline.size.y + outline.words.y) / 2 + gap_to_words};
    std::vector<Patch> spots;
    const Point room{outline.words.x + 2 * gap_to_words - 1, outline.words.y + gap_to_words};
    const auto add = [&](double x, double y) { spots.push_back({{centre.x + x, centre.y + y}, room}); };
    for (const Point side : {Point{0, -1}, {0, 1}, {1, 0}, {-1, 0}}) add(side.x * off.x, side.y * off.y);
    const Point aside{std::max(0.0, outline.words.x / 2 - outline.size.x / 4), off.y};
    const Point corner{off.x, off.y - gap_to_words};
    const Point beside{off.x, outline.words.y / 2 + gap_to_words};
    for (const Point shift : {aside, corner, beside}) {
        for (const Point side : {Point{1, -1}, {-1, -1}, {1, 1}, {-1, 1}}) add(side.x * shift.x, side.y * shift.y);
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

/// Places labels greedily, one after another. A label that is placed again may move out of a later one's way.
class LabelPlacer {
public:
    explicit LabelPlacer(std::size_t count) : labels(count, nowhere) {}

    std::vector<Patch> labels;
    std::vector<Patch> shapes;
    std::vector<std::pair<Point, Point>> lines;

    /// Puts the label on the first of the least obstructed spots, and returns how obstructed that is. The first
    /// `nodes` labels belong to the shapes of the same index, and must be clearly nearer to those than to any other.
    int place(std::size_t label, const std::vector<Patch>& spots, std::size_t nodes) {
        if (spots.empty()) return 0;
        constexpr int cost_of_covering = 3;  // words on words are harder to read than words on a line
        labels[label] = nowhere;
        Patch all{spots.front().centre, {}};
        for (const Patch& spot : spots) {
            all.size = {std::max(all.size.x, 2 * std::abs(spot.centre.x - all.centre.x) + spot.size.x),
                        std::max(all.size.y, 2 * std::abs(spot.centre.y - all.centre.y) + spot.size.y)};
        }
        std::vector<int> costs(spots.size());
        for (const auto& [from, to] : lines) {
            if (!all.is_crossed_by(from, to)) continue;
            for (std::size_t s = 0; s < spots.size(); ++s) costs[s] += spots[s].is_crossed_by(from, to) ? 1 : 0;
        }
        const auto avoid = [&](const Patch& other) {
            if (!all.overlaps(other)) return;
            for (std::size_t s = 0; s < spots.size(); ++s) costs[s] += spots[s].overlaps(other) ? cost_of_covering : 0;
        };
        for (std::size_t n = 0; n < nodes && label < nodes; ++n) {
            if (n == label || !all.overlaps({shapes[n].centre, all.size})) continue;
            for (std::size_t s = 0; s < spots.size(); ++s) {
                const Point at = spots[s].centre;
                costs[s] += distance(at, shapes[n].centre) < 1.1 * distance(at, shapes[label].centre) ? 1 : 0;
            }
        }
        std::ranges::for_each(shapes, avoid);
        std::ranges::for_each(labels, avoid);
        const auto best = std::ranges::min_element(costs);
        labels[label] = spots[best - costs.begin()];
        return *best;
    }

private:
    static constexpr Patch nowhere{{1e30, 1e30}, {}};
};

/// The corners of each edge, from rim to rim. Straight ones between the same two nodes are bent apart.
std::vector<std::vector<Point>> paths_of(const Diagram& diagram, std::span<const Outline> outlines,
                                         const Drawing& drawing) {
    constexpr double apart = 22;
    std::vector<std::vector<Point>> paths;
    std::map<std::pair<std::size_t, std::size_t>, std::vector<std::size_t>> straight;
    for (const Diagram::Edge& edge : diagram.edges) {
        std::vector<Point> path = drawing.bends[paths.size()];
        if (path.empty()) straight[std::minmax(edge.from, edge.to)].push_back(paths.size());
        path.insert(path.begin(), drawing.centres[edge.from]);
        path.push_back(drawing.centres[edge.to]);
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
    for (std::size_t e = 0; e < paths.size(); ++e) {
        std::vector<Point>& path = paths[e];
        const Point tip = outlines[diagram.edges[e].to].rim(path.back(), path[path.size() - 2]);
        path.front() = outlines[diagram.edges[e].from].rim(path.front(), path[1]);
        path.back() = tip;
    }
    return paths;
}

/// Writes a polyline, with its corners rounded, as the spline that Graphviz needs. A straight piece has its ends as
/// control points, and a corner has itself.
std::string curve_along(std::vector<Point> path, bool has_head) {
    constexpr double rounding = 12;
    const Point tip = path.back();
    if (has_head) path.back() = towards(tip, path[path.size() - 2], head_length);
    Point last = path.front();
    std::string curve = (has_head ? "e," + text_of(tip) + " " : "") + text_of(last);
    const auto go = [&](Point first, Point second, Point end) {
        curve += fmt::format(" {} {} {}", text_of(first), text_of(second), text_of(end));
        last = end;
    };
    for (std::size_t i = 1; i + 1 < path.size(); ++i) {
        const double cut = std::min({rounding, distance(path[i], path[i - 1]) / 2, distance(path[i], path[i + 1]) / 2});
        const Point entry = towards(path[i], path[i - 1], cut);
        go(last, entry, entry);
        go(path[i], path[i], towards(path[i], path[i + 1], cut));
    }
    go(last, path.back(), path.back());
    return curve;
}

void add_boxes(Diagram& diagram, const Drawing& drawing, LabelPlacer& placer) {
    for (std::size_t b = 0; b < drawing.boxes.size(); ++b) {
        const auto& [low, high, label] = drawing.boxes[b];
        Attributes& attributes = diagram.boxes[b].attributes;
        attributes["bb"] = text_of(low) + "," + text_of(high);
        attributes["lp"] = text_of(label);
        placer.shapes.push_back({label, size_of_text(attributes["label"])});
        for (const Point corner : {Point{low.x, high.y}, Point{high.x, low.y}})
            placer.lines.insert(placer.lines.end(), {{low, corner}, {corner, high}});
    }
}

/// Places the nodes, arcs and labels, and returns a measure of how much they still overlap.
int place(Diagram& diagram, std::span<const Outline> outlines, const Drawing& drawing) {
    const std::vector<std::vector<Point>> paths = paths_of(diagram, outlines, drawing);
    std::vector<std::vector<Patch>> spots;
    std::vector<std::string*> chosen;
    LabelPlacer placer(outlines.size() + paths.size());
    // Each label is tested against everything else, which takes too long in a large drawing. There Graphviz places
    // them.
    const bool is_large = is_too_large_to_compare(diagram);
    const auto add_label = [&](Attributes& attributes, std::vector<Patch> candidates) {
        const bool is_placed_here = !is_large && !attributes["xlabel"].empty();
        chosen.push_back(is_placed_here ? &attributes["xlp"] : nullptr);
        spots.push_back(is_placed_here ? std::move(candidates) : std::vector<Patch>());
    };
    for (std::size_t n = 0; n < outlines.size(); ++n) {
        diagram.nodes[n].attributes["pos"] = text_of(drawing.centres[n]);
        placer.shapes.push_back({drawing.centres[n], outlines[n].size});
        add_label(diagram.nodes[n].attributes, spots_around(drawing.centres[n], outlines[n]));
    }
    add_boxes(diagram, drawing, placer);
    int through_nodes = 0;
    for (std::size_t e = 0; e < paths.size(); ++e) {
        Diagram::Edge& edge = diagram.edges[e];
        const std::vector<Point>& path = paths[e];
        edge.attributes["pos"] = curve_along(path, has_head(edge));
        for (std::size_t i = 1; i < path.size() && !is_large; ++i) {
            placer.lines.emplace_back(path[i - 1], path[i]);
            through_nodes += node_in_the_way(edge, path[i - 1], path[i], drawing.centres, outlines, 2) ? 1 : 0;
        }
        if (auto label = edge.attributes.extract("label")) edge.attributes["xlabel"] = label.mapped();
        if (!edge.attributes.contains("xlabel")) continue;
        const std::size_t middle = path.size() / 2;
        add_label(edge.attributes,
                  spots_along(path[middle - 1], path[middle], size_of_text(edge.attributes["xlabel"])));
    }
    int clashes = 1;
    for (int round = 0; round < 2 && clashes > 0; ++round) {
        clashes = 0;
        for (std::size_t i = 0; i < spots.size(); ++i) clashes += placer.place(i, spots[i], outlines.size());
    }
    for (std::size_t i = 0; i < spots.size(); ++i) {
        if (chosen[i] != nullptr) *chosen[i] = text_of(placer.labels[i].centre);
    }
    return clashes + through_nodes;
}

void enlarge(Drawing& drawing, double factor) {
    const auto grow = [&](Point& point) { point = {point.x * factor, point.y * factor}; };
    std::ranges::for_each(drawing.centres, grow);
    for (std::vector<Point>& bends : drawing.bends) std::ranges::for_each(bends, grow);
    for (Placement::Box& box : drawing.boxes) {
        for (Point* point : {&box.low, &box.high, &box.label}) grow(*point);
    }
}

}  // namespace

bool place_as_drawn(Diagram& diagram, std::span<const Outline> outlines, Drawing drawing, double largest) {
    constexpr std::size_t max_to_enlarge = 200;
    constexpr double growth = 1.15;
    diagram.is_placed = true;
    int least = place(diagram, outlines, drawing);
    // A step must remove a good part of the overlaps, or a crowded drawing would always grow to the limit.
    for (int step = 1; std::pow(growth, step) <= largest && least > 0 && outlines.size() <= max_to_enlarge; ++step) {
        enlarge(drawing, growth);
        Diagram larger = diagram;
        if (const int clashes = place(larger, outlines, drawing); 4 * clashes < 3 * least) {
            least = clashes;
            diagram = std::move(larger);
        }
    }
    return least == 0;
}

}  // namespace pnsim::graphviz
