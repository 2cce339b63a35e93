// A graph to draw, as plain values, so that Graphviz's headers, its lock and its escapes are in one file.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pnsim/graphviz/draw.hpp"

namespace pnsim::graphviz {

/// The values of `label` and `xlabel` are plain text with line breaks, and are the only place for a user's words.
using Attributes = std::map<std::string, std::string>;

/// The nodes, edges, nested boxes and legend of a picture, each with its Graphviz attributes.
struct Diagram {
    static constexpr std::size_t outside = SIZE_MAX;

    struct Box {
        Attributes attributes;
        std::size_t parent = outside;  ///< an earlier box
    };
    struct Node {
        Attributes attributes;
        std::size_t box = outside;
    };
    struct Edge {
        std::size_t from = 0;
        std::size_t to = 0;
        Attributes attributes;
    };

    Attributes graph;
    Attributes node_defaults;
    Attributes edge_defaults;
    std::vector<Box> boxes;
    std::vector<Node> nodes;
    std::vector<Edge> edges;
    std::string caption;
    std::vector<std::string> legend;  ///< lines below the caption, which say how to read the picture
    bool is_placed = false;           ///< every node has a `pos`

    /// Adds a line to the legend, unless it is there already.
    void explain(const std::string& line);
    /// Shades a node whose successors are not all in the picture, and says so in the legend.
    void mark_as_cut(Attributes& node);
};

/// An empty diagram with the fonts and colours that all pictures share.
[[nodiscard]] Diagram blank_diagram();

/// Where Graphviz would draw each part of a diagram, in points and with y upwards.
struct Placement {
    struct Node {
        Point centre, size, xlabel;
    };
    struct Edge {
        std::vector<Point> curve;  ///< cubic pieces that share their ends, from the edge's source
        std::optional<Point> tip;  ///< where its head ends, beyond the curve
        Point label;
    };
    struct Box {
        Point low, high, label;
    };

    std::vector<Node> nodes;
    std::vector<Edge> edges;
    std::vector<Box> boxes;
    Point low, high;
};

[[nodiscard]] Placement lay_out(const Diagram& diagram);

/// Makes the picture. A diagram without positions is drawn in layers, by the distance from its first nodes.
[[nodiscard]] Picture render(Diagram diagram, PictureFormat format, const DrawOptions& options);

/// Writes a diagram that has been laid out as a TikZ picture, or as a LaTeX document with that picture.
[[nodiscard]] Picture as_tikz(const Diagram& diagram, const Placement& placement, PictureFormat format);

/// Whether the diagram can be drawn in layers without a long wait. An edge is cut into a piece for each layer that it
/// crosses, and the layout's time grows steeply with the pieces.
[[nodiscard]] bool is_quick_to_lay_out(const Diagram& diagram);
/// Sets the layout's attributes so that a large diagram is laid out faster, but less well.
void choose_effort(Diagram& diagram);

/// Joins the phrases, in lines of about `width` characters. A line that is broken ends with the `joint`.
[[nodiscard]] std::string wrapped(const std::vector<std::string>& phrases, std::size_t width,
                                  std::string_view joint = ", ");
/// Breaks a text into lines of about `width` characters, at blanks or else after punctuation.
[[nodiscard]] std::string in_short_lines(std::string_view text, std::size_t width);

}  // namespace pnsim::graphviz
