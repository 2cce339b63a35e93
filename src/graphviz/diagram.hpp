// A graph to draw, as plain values, so that Graphviz's headers, its lock and its escapes are in one file.
#pragma once

#include <cstddef>
#include <map>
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
    /// One entry of the legend: a sample of a node with those colours, or else words in a colour.
    struct Key {
        std::string text;
        std::string fill;
        std::string line;
        bool dashed = false;
    };

    Attributes graph;
    Attributes node_defaults;
    Attributes edge_defaults;
    std::vector<Box> boxes;
    std::vector<Node> nodes;
    std::vector<Edge> edges;
    std::string caption;
    std::vector<Key> legend;
    bool is_placed = false;  ///< every node has a `pos`
};

/// An empty diagram with the fonts and colours that all pictures share.
[[nodiscard]] Diagram blank_diagram();

/// Where Graphviz would draw each part of a diagram, in points and with y upwards.
struct Placement {
    struct Edge {
        std::vector<Point> curve;  ///< cubic pieces that share their ends
        Point label;
    };
    struct Box {
        Point low, high, label;
    };

    std::vector<Point> nodes;
    std::vector<Edge> edges;
    std::vector<Box> boxes;
};

[[nodiscard]] Placement lay_out(const Diagram& diagram);

/// Returns the picture's bytes. A diagram without positions is drawn in layers, by the distance from its first nodes.
[[nodiscard]] std::string render(const Diagram& diagram, PictureFormat format);

/// Whether the diagram can be drawn in layers without a long wait. An edge is cut into a piece for each layer that it
/// crosses, and the layout's time grows steeply with the pieces.
[[nodiscard]] bool is_quick_to_lay_out(const Diagram& diagram);
/// Sets the layout's attributes so that a large diagram is laid out faster, but less well.
void choose_effort(Diagram& diagram);

/// Joins the phrases with commas, in lines of about `width` characters.
[[nodiscard]] std::string wrapped(const std::vector<std::string>& phrases, std::size_t width);

}  // namespace pnsim::graphviz
