// Boost.Graph's breadth-first search behind a plain interface, so that its templates are compiled only once.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace pnsim {

/// Searches a directed graph whose vertices are the numbers from 0. It remembers the vertices that it has reached, so
/// any number of searches together take linear time.
class BreadthFirstSearch {
public:
    /// The source and the target.
    using Edge = std::pair<std::size_t, std::size_t>;

    /// The edges out of one vertex are followed in the order in which they are given.
    BreadthFirstSearch(std::size_t vertices, std::span<const Edge> edges);

    /// Returns the vertices that can be reached from `starts` and that no earlier search reached, nearest first. The
    /// starts must differ from each other.
    std::vector<std::size_t> from(std::vector<std::size_t> starts);
    [[nodiscard]] bool has_reached(std::size_t vertex) const;

private:
    struct Graph;

    std::unique_ptr<Graph, void (*)(Graph*)> graph_;
};

}  // namespace pnsim
