// The shapes of a net's picture, in points and with y upwards.
#pragma once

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

    /// The point at which the line from the node's centre to `aim` leaves its shape.
    [[nodiscard]] Point rim(Point centre, Point aim) const;
};

[[nodiscard]] double distance(Point a, Point b);
/// The point at distance `length` from `from`, in the direction of `to`.
[[nodiscard]] Point towards(Point from, Point to, double length);

/// An upper bound on the size of the text in common fonts at 11 points.
[[nodiscard]] Point size_of_text(std::string_view text);

[[nodiscard]] bool has_head(const Diagram::Edge& edge);

/// Writes a point as the value of a Graphviz attribute.
[[nodiscard]] std::string text_of(Point point);
[[nodiscard]] std::string in_inches(double points);

/// Places a diagram in columns from left to right, with each node's `xlabel` below it. Edges run level through the
/// columns, in lanes that no words are in, and bend only between them. So none crosses a label.
void arrange_in_columns(Diagram& diagram, std::span<const Outline> outlines);

struct Drawing {
    std::vector<Point> centres;
    std::vector<std::vector<Point>> bends;  ///< of each edge
};

/// Places a diagram as it was drawn, with each `xlabel` where the fewest lines, shapes and words are. A small one is
/// enlarged if that keeps more of them apart.
void place_as_drawn(Diagram& diagram, std::span<const Outline> outlines, Drawing drawing);

}  // namespace pnsim::graphviz
