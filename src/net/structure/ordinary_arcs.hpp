// A net as the theory of its structure sees it: a bipartite graph with weights.
#pragma once

#include <vector>

#include "net/semantics/core_net.hpp"

namespace pnsim::net {

/// The arcs at the nodes of one kind. Each list is sorted.
struct Adjacency {
    std::vector<std::vector<std::uint32_t>> presets;
    std::vector<std::vector<std::uint32_t>> postsets;

    [[nodiscard]] std::size_t size() const { return presets.size(); }
};

/// The input and output arcs of a net. A read arc counts as a loop; inhibitor and reset arcs are left out.
struct OrdinaryArcs {
    /// The arcs between one transition and one place.
    struct Weights {
        PlaceId place = 0;
        Tokens pre = 0;
        Tokens change = 0;
    };

    explicit OrdinaryArcs(const CoreNet& net);

    Adjacency places;
    Adjacency transitions;
    std::vector<std::vector<Weights>> weights;  ///< by transition, and then by place; void if some vary
    bool has_varying_weights = false;
};

}  // namespace pnsim::net
