// Lays a net out in columns. Graphviz's own edges would run through the labels, so they only suggest the lanes for
// ours.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "graphviz/diagram.hpp"
#include "graphviz/geometry.hpp"

namespace pnsim::graphviz {
namespace {

constexpr double clearance = 4;

struct Span {
    double low = 0;
    double high = 0;

    auto operator<=>(const Span&) const = default;
};

/// A column of nodes, with the vertical spans that are already occupied.
struct Column {
    Span across;
    std::vector<Span> taken;  ///< ascending

    void take(Span span) { taken.insert(std::upper_bound(taken.begin(), taken.end(), span), span); }

    /// The nearest height that has a clearance below it, and `room` above.
    [[nodiscard]] double lane_near(double y, double room) const {
        const auto meets = [&](double at, Span span) { return at < span.high + clearance && at > span.low - room; };
        double up = y;
        double down = y;
        for (const Span span : taken) up = meets(up, span) ? span.high + clearance : up;
        for (std::size_t i = taken.size(); i-- > 0;) down = meets(down, taken[i]) ? taken[i].low - room : down;
        return up - y < y - down ? up : down;
    }
};

/// The height of the curve where it comes nearest to `x`.
double height_at(const std::vector<Point>& curve, double x) {
    constexpr int samples = 16;
    Point best{HUGE_VAL, 0};
    for (std::size_t i = 0; i + 3 < curve.size(); i += 3) {
        const bool spans_it = (curve[i].x - x) * (curve[i + 3].x - x) <= 0;
        for (int k = 0; k <= samples; k += spans_it ? 1 : samples) {
            const double t = 1.0 * k / samples;
            const auto along = [&](double Point::*axis) {
                return (1 - t) * (1 - t) * ((1 - t) * curve[i].*axis + 3 * t * curve[i + 1].*axis) +
                       t * t * (3 * (1 - t) * curve[i + 2].*axis + t * curve[i + 3].*axis);
            };
            if (std::abs(along(&Point::x) - x) < std::abs(best.x - x)) best = {along(&Point::x), along(&Point::y)};
        }
    }
    return best.y;
}

/// Takes the nodes' positions from Graphviz, and routes the edges through free lanes.
class Router {
public:
    Router(Diagram& diagram, std::span<const Outline> outlines)
        : diagram_(diagram), outlines_(outlines), placed_(place_in_rows(diagram, outlines)) {}

    /// Places the diagram, and returns the same layout with edges that are as straight as the nodes allow.
    Drawing run() {
        straight_.boxes = placed_.boxes;
        for (std::size_t n = 0; n < outlines_.size(); ++n) straight_.centres.push_back(placed_.nodes[n].centre);
        find_columns();
        for (std::size_t n = 0; n < outlines_.size(); ++n) place_node(n);
        for (std::size_t b = 0; b < placed_.boxes.size(); ++b) place_box(b);
        spread_ends();
        for (std::size_t e = 0; e < diagram_.edges.size(); ++e) route(e);
        diagram_.is_placed = true;
        return std::move(straight_);
    }

private:
    /// Where an edge meets a node.
    struct End {
        std::size_t node = 0;
        double side = 1;  ///< 1 is right, and -1 left
        double y = 0;
    };

    [[nodiscard]] std::optional<Point> label_size(std::size_t edge) const {
        const Attributes& attributes = diagram_.edges[edge].attributes;
        return attributes.contains("label") ? std::optional(size_of_text(attributes.at("label"))) : std::nullopt;
    }

    void find_columns() {
        std::vector<Span> spans;
        const auto add = [&](double x, double width) { spans.push_back({x - width / 2, x + width / 2}); };
        for (std::size_t n = 0; n < outlines_.size(); ++n)
            add(placed_.nodes[n].centre.x, std::max(outlines_[n].size.x + 2 * head_length, outlines_[n].words.x));
        for (std::size_t e = 0; e < diagram_.edges.size(); ++e) {
            if (const auto size = label_size(e)) add(placed_.edges[e].label.x, size->x);
        }
        std::sort(spans.begin(), spans.end());
        for (const Span span : spans) {
            if (columns_.empty() || span.low > columns_.back().across.high) columns_.push_back({span});
            columns_.back().across.high = std::max(columns_.back().across.high, span.high);
        }
    }

    [[nodiscard]] std::ptrdiff_t column_at(double x) const {
        const auto found = std::ranges::partition_point(columns_, [&](const Column& c) { return c.across.high < x; });
        return std::min(found - columns_.begin(), std::ssize(columns_) - 1);
    }

    [[nodiscard]] std::ptrdiff_t column_of(std::size_t node) const { return column_at(placed_.nodes[node].centre.x); }

    void place_node(std::size_t n) {
        const Point centre = placed_.nodes[n].centre;
        const Outline& outline = outlines_[n];
        const double top_of_words = centre.y - outline.size.y / 2 - 2;
        diagram_.nodes[n].attributes["pos"] = text_of(centre);
        diagram_.nodes[n].attributes["xlp"] = text_of({centre.x, top_of_words - outline.words.y / 2});
        columns_[column_of(n)].take({top_of_words - outline.words.y, centre.y + outline.size.y / 2 + clearance});
    }

    void place_box(std::size_t b) {
        const auto& [low, high, label] = placed_.boxes[b];
        Attributes& attributes = diagram_.boxes[b].attributes;
        attributes["bb"] = text_of(low) + "," + text_of(high);
        attributes["lp"] = text_of(label);
        columns_[column_at(label.x)].take({label.y - size_of_text("").y / 2, high.y});
    }

    /// The edges on one side of a node share its height, in the order of the directions that they take.
    void spread_ends() {
        constexpr double widest_step = 10;
        std::map<std::pair<std::size_t, double>, std::vector<std::pair<double, std::size_t>>> sides;
        for (std::size_t e = 0; e < diagram_.edges.size(); ++e) {
            const Diagram::Edge& edge = diagram_.edges[e];
            for (const auto& [node, other] : {std::pair(edge.from, edge.to), std::pair(edge.to, edge.from)}) {
                const std::ptrdiff_t side = column_of(other) < column_of(node) ? -1 : 1;
                const bool is_near = std::abs(column_of(other) - column_of(node)) < 2;
                const double heading = is_near ? placed_.nodes[other].centre.y : suggested(e, column_of(node) + side);
                sides[{node, side}].emplace_back(heading, ends_.size());
                ends_.push_back({node, static_cast<double>(side)});
            }
        }
        for (auto& [side, ends] : sides) {
            std::ranges::sort(ends);
            const auto gaps = static_cast<double>(ends.size() - 1);
            const double step = std::min(widest_step, 0.75 * outlines_[side.first].size.y / std::max(1.0, gaps));
            for (std::size_t i = 0; i < ends.size(); ++i)
                ends_[ends[i].second].y =
                    placed_.nodes[side.first].centre.y + step * (static_cast<double>(i) - gaps / 2);
        }
    }

    [[nodiscard]] double suggested(std::size_t edge, std::ptrdiff_t column) const {
        const Span across = columns_[column].across;
        return height_at(placed_.edges[edge].curve, (across.low + across.high) / 2);
    }

    /// Chooses a height for each column that the edge passes. It prefers one height for all, and best of all that of an
    /// end.
    [[nodiscard]] std::vector<double> lanes(std::size_t edge, const std::vector<std::ptrdiff_t>& passed) const {
        constexpr double near_enough = 60;
        const double room = clearance + label_size(edge).value_or(Point{}).y;
        std::vector<double> heights;
        for (const std::ptrdiff_t c : passed) heights.push_back(columns_[c].lane_near(suggested(edge, c), room));
        if (passed.empty()) return heights;
        const double middle = heights[heights.size() / 2];
        for (const double y : {ends_[2 * edge + 1].y, ends_[2 * edge].y, middle}) {
            const auto is_free = [&](std::ptrdiff_t c) { return columns_[c].lane_near(y, room) == y; };
            if ((passed.size() == 1 || std::abs(y - middle) < near_enough) && std::ranges::all_of(passed, is_free)) {
                std::ranges::fill(heights, y);
                break;
            }
        }
        return heights;
    }

    [[nodiscard]] Point on_rim(const End& end) const {
        const Outline& outline = outlines_[end.node];
        const Point centre = placed_.nodes[end.node].centre;
        const double half = outline.size.x / 2;
        const double reach = outline.is_round ? std::sqrt(half * half - std::pow(end.y - centre.y, 2)) : half;
        return {centre.x + end.side * reach, end.y};
    }

    [[nodiscard]] double border(std::ptrdiff_t column, double side) const {
        return side > 0 ? columns_[column].across.high : columns_[column].across.low;
    }

    /// An edge needs no bend if nothing is in its way. Otherwise it bends where it enters and leaves each lane.
    [[nodiscard]] std::vector<Point> bends_along(const Diagram::Edge& edge, const std::vector<std::ptrdiff_t>& passed,
                                                 const std::vector<double>& heights) {
        constexpr double margin = 12;
        const std::vector<Point>& centres = straight_.centres;
        std::vector<Point> bends;
        if (!node_in_the_way(edge, centres[edge.from], centres[edge.to], centres, outlines_, margin)) return bends;
        const double side = centres[edge.from].x < centres[edge.to].x ? 1 : -1;
        for (std::size_t i = 0; i < passed.size(); ++i) {
            if (i == 0 || heights[i] != heights[i - 1]) bends.push_back({border(passed[i], -side), heights[i]});
            if (i + 1 == passed.size() || heights[i] != heights[i + 1])
                bends.push_back({border(passed[i], side), heights[i]});
        }
        // A lane that steps round words need not do so here, because the words make way. But a line that is almost
        // level looks like a mistake.
        for (std::size_t i = 1; i + 1 < bends.size();) {
            const Point before = bends[i - 1];
            const Point after = bends[i + 1];
            const bool is_steep = 5 * std::abs(after.y - before.y) > std::abs(after.x - before.x);
            if (is_steep && !node_in_the_way(edge, before, after, centres, outlines_, 2 * margin)) {
                bends.erase(bends.begin() + static_cast<std::ptrdiff_t>(i));
            } else {
                ++i;
            }
        }
        lead_through_gap(edge, bends, edge.to, -side);
        std::ranges::reverse(bends);
        lead_through_gap(edge, bends, edge.from, side);
        std::ranges::reverse(bends);
        return bends;
    }

    /// If the way from the last bend to `node` is too steep to miss other nodes, it goes up or down between two
    /// columns.
    void lead_through_gap(const Diagram::Edge& edge, std::vector<Point>& bends, std::size_t node, double side) {
        constexpr double slant = 20;
        const std::vector<Point>& centres = straight_.centres;
        const Point last = bends.empty() ? centres[node == edge.to ? edge.from : edge.to] : bends.back();
        if (!node_in_the_way(edge, last, centres[node], centres, outlines_, clearance)) return;
        const double x = border(column_of(node), side) + side * 2 * clearance * ++in_gap_[{column_of(node), side}];
        const double rise = std::copysign(slant, centres[node].y - last.y);
        if (bends.empty()) bends.push_back({x, last.y + rise});
        bends.back().x = x;
        bends.push_back({x, centres[node].y - rise});
    }

    void route(std::size_t e) {
        const End& from = ends_[2 * e];
        const End& to = ends_[2 * e + 1];
        const auto step = static_cast<std::ptrdiff_t>(from.side);
        std::vector<std::ptrdiff_t> passed;
        for (auto c = column_of(from.node) + step; (column_of(to.node) - c) * step > 0; c += step) passed.push_back(c);
        Attributes& attributes = diagram_.edges[e].attributes;
        const bool is_arrow = has_head(diagram_.edges[e]);
        const Point tip = on_rim(to);
        Point last = on_rim(from);
        std::string curve = (is_arrow ? "e," + text_of(tip) + " " : "") + text_of(last);
        const auto go = [&](Point next, double bulge = 0) {
            const double x = (last.x + next.x) / 2 + bulge;
            curve += fmt::format(" {} {} {}", text_of({x, last.y}), text_of({x, next.y}), text_of(next));
            last = next;
        };
        go({border(column_of(from.node), from.side), from.y});
        const std::vector<double> heights = lanes(e, passed);
        straight_.bends.push_back(bends_along(diagram_.edges[e], passed, heights));
        const std::optional<Point> label = label_size(e);
        if (label) attributes["lp"] = text_of(placed_.edges[e].label);
        for (std::size_t i = 0; i < passed.size(); ++i) {
            const bool is_labelled = label && passed[i] == column_at(placed_.edges[e].label.x);
            const double height = is_labelled ? label->y : 0;
            if (is_labelled) attributes["lp"] = text_of({placed_.edges[e].label.x, heights[i] + height / 2 + 1});
            columns_[passed[i]].take({heights[i] - clearance, heights[i] + height + clearance});
            go({border(passed[i], -from.side), heights[i]});
            go({border(passed[i], from.side), heights[i]});
        }
        go({border(column_of(to.node), to.side), to.y}, from.side == to.side ? 4 * clearance : 0);
        go({tip.x + (is_arrow ? to.side * head_length : 0), to.y});
        attributes["pos"] = std::move(curve);
    }

    Diagram& diagram_;
    std::span<const Outline> outlines_;
    Placement placed_;
    std::vector<Column> columns_;
    std::vector<End> ends_;  ///< two for each edge
    Drawing straight_;
    std::map<std::pair<std::ptrdiff_t, double>, int> in_gap_;  ///< how many edges run beside each column
};

}  // namespace

void arrange_in_columns(Diagram& diagram, std::span<const Outline> outlines) {
    constexpr std::size_t max_straight = 200;
    Diagram straight = diagram;
    Drawing drawing = Router(diagram, outlines).run();
    if (outlines.size() <= max_straight && place_as_drawn(straight, outlines, std::move(drawing), 1.4))
        diagram = std::move(straight);
}

}  // namespace pnsim::graphviz
