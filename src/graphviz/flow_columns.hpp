// Chooses a column for each node of a net, so that its tokens flow from left to right.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace pnsim::graphviz {

struct FlowNode {
    bool is_place = false;
    double tokens = 0;
    bool has_customers = false;  ///< the model puts it in a flow, so it is no pool
};

struct FlowArc {
    std::size_t from = 0;
    std::size_t to = 0;
    bool moves_tokens = true;  ///< false for a read, inhibitor or reset arc
};

struct FlowColumn {
    int index = 0;  ///< even for a transition and odd for a place, so that no arc stays within one column
    /// The node is no step of the flow, but stands between its neighbours: a pool, or a transition that leads back.
    bool is_beside = false;
    std::size_t inputs = 0;  ///< by the arcs of the flow that lead to the right
    std::size_t outputs = 0;
    /// Where many parts share pools with their neighbours, as dining philosophers do, each part is laid out by itself
    /// with a pool of its own, so that all look alike. This numbers those blocks. Otherwise it is 0 for all nodes.
    std::size_t block = 0;
};

/// Parts that are alike get the same columns, whatever their order. The time is at worst quadratic in the net's size.
[[nodiscard]] std::vector<FlowColumn> flow_columns(std::span<const FlowNode> nodes, std::span<const FlowArc> arcs);

}  // namespace pnsim::graphviz
