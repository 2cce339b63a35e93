// The shapes of a net's picture, in points and with y upwards.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "graphviz/diagram.hpp"

namespace pnsim::graphviz {

constexpr double points_per_inch = 72;
/// How far before its tip a line must end, to leave room for its head.
constexpr double head_length = 8;

/// The shape and size of a node, and the size of its label.
struct Outline {
    Point size;
    bool is_round = false;
    Point words;  ///< the size of the text beside it

    /// The point at which an edge towards `aim` leaves the node's shape.
    [[nodiscard]] Point rim(Point centre, Point aim) const;
};

/// An axis-aligned rectangle that a node or a label covers.
struct Patch {
    Point centre;
    Point size;

    [[nodiscard]] bool overlaps(const Patch& other) const;
    [[nodiscard]] bool is_crossed_by(Point from, Point to) const;
};

[[nodiscard]] double distance(Point a, Point b);
/// How far the point is to the left of the line from `from` through `to`. To its right, that is negative.
[[nodiscard]] double offset_from_line(Point point, Point from, Point to);
/// The point at distance `length` from `from`, in the direction of `to`.
[[nodiscard]] Point towards(Point from, Point to, double length);

/// An upper bound on the size of the text in common fonts at 11 points.
[[nodiscard]] Point size_of_text(std::string_view text);

[[nodiscard]] bool has_head(const Diagram::Edge& edge);

/// Writes a point as the value of a Graphviz attribute.
[[nodiscard]] std::string text_of(Point point);
[[nodiscard]] std::string in_inches(double points);

/// Where the nodes of a net go, with room for their labels, and roughly where its edges run. The `minlen` of each edge
/// is its length in columns. One with a `constraint` has no say in the layout.
[[nodiscard]] Placement place_in_rows(const Diagram& diagram, std::span<const Outline> outlines);

/// Places a diagram in columns from left to right. Its edges are straight if that leaves room for all the words.
/// Otherwise they run level through the columns, in lanes that no words are in, and bend only between them.
void arrange_in_columns(Diagram& diagram, std::span<const Outline> outlines);

/// The positions of a diagram's nodes, edges and boxes.
struct Drawing {
    std::vector<Point> centres;
    std::vector<std::vector<Point>> bends;  ///< of each edge, from its source
    std::vector<Placement::Box> boxes;
};

/// The first node, other than the edge's own two, that the line from `from` to `to` passes within `margin`.
[[nodiscard]] std::optional<std::size_t> node_in_the_way(const Diagram::Edge& edge, Point from, Point to,
                                                         std::span<const Point> centres,
                                                         std::span<const Outline> outlines, double margin);

/// Whether it would take too long to compare every edge and label with every other.
[[nodiscard]] inline bool is_too_large_to_compare(const Diagram& diagram) {
    return diagram.nodes.size() + diagram.edges.size() > 8000;
}

/// Prepares a file's own drawing: orders the bends of its arcs, leads arcs round the nodes that are in their way, and
/// turns each transition across the direction of its arcs.
void tidy(Drawing& drawing, Diagram& diagram, std::span<Outline> outlines);

/// Places a diagram as it was drawn, with each label where the fewest lines, shapes and words are. A small one is
/// enlarged by up to the factor `largest` if that keeps more of them apart. Returns whether they are all apart.
bool place_as_drawn(Diagram& diagram, std::span<const Outline> outlines, Drawing drawing, double largest);

}  // namespace pnsim::graphviz
