// A DOT file as plain values.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "pnsim/model/error.hpp"

namespace pnsim::graphviz {

/// Attributes that are absent are empty. Nodes and edges are in the order of the file. Labels are as `in_lines` gives
/// them.
struct DotFile {
    struct Node {
        std::string id, label, shape, color, style, state;
        int line = 0;  ///< where it is first named
        std::string peripheries;
    };
    struct Edge {
        std::size_t from = 0;
        std::size_t to = 0;
        std::string label;
        bool is_markup = false;
        int line = 0;
        std::string input;  ///< an acceptor's one input, in square brackets, where the label could be misread
    };

    std::string kind, input_bits;
    bool is_strict = false;
    std::vector<Node> nodes;
    std::vector<Edge> edges;
};

/// Throws Error unless the text is one directed graph.
[[nodiscard]] DotFile parse_dot(const std::string& dot, const SourcePosition& source);

}  // namespace pnsim::graphviz
