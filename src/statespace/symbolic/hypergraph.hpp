// Puts the vertices of a hypergraph in a row so that those of each edge lie near each other.
#pragma once

#include <cstdint>
#include <vector>

namespace pnsim::statespace::symbolic {

using Vertex = std::uint32_t;
/// Each vertex once, from the first position to the last.
using Arrangement = std::vector<Vertex>;

struct Hypergraph {
    struct Hyperedge {
        std::vector<Vertex> vertices;  ///< at least two
        double weight = 1;
    };

    std::vector<Hyperedge> edges;
    std::vector<std::vector<std::uint32_t>> edges_at;
    /// An ordinary graph on the same vertices, for the methods that need one.
    std::vector<std::vector<Vertex>> neighbours;
    /// What the functions below have cost so far, in the steps of a Budget.
    mutable std::uint64_t steps = 0;

    [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(neighbours.size()); }
};

[[nodiscard]] std::vector<std::uint32_t> positions_in(const Arrangement& arrangement);

/// Breadth first from one end of each component, after Cuthill and McKee.
[[nodiscard]] Arrangement cuthill_mckee(const Hypergraph& graph);
/// Sloan's order. The weight says how much a narrow front matters, against moving straight to the far end.
[[nodiscard]] Arrangement sloan(const Hypergraph& graph, int front_weight);
/// Always takes the vertex whose edges are most nearly complete, after Noack.
[[nodiscard]] Arrangement most_connected_first(const Hypergraph& graph);
/// FORCE (Aloul, Markov and Sakallah, 2003): each vertex moves to the mean of the centres of its edges, again and
/// again.
[[nodiscard]] Arrangement force(const Hypergraph& graph, Arrangement start);
/// Moves one vertex after another to where the weighted sum of the edges' spans is least.
[[nodiscard]] Arrangement shorten_spans(const Hypergraph& graph, Arrangement start);

}  // namespace pnsim::statespace::symbolic
