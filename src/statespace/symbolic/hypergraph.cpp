// Boost.Graph's orders of Sloan and of Cuthill and McKee cannot tell their cost, and the first needs a connected graph.
// All ties here are broken by the vertex's number, so that each library gives the same order.
#include "statespace/symbolic/hypergraph.hpp"

#include <algorithm>
#include <numeric>
#include <queue>

namespace pnsim::statespace::symbolic {
namespace {

constexpr std::uint32_t unreached = UINT32_MAX;

/// Returns the component of `start` breadth first, and writes each vertex's distance.
Arrangement breadth_first(const Hypergraph& graph, Vertex start, std::vector<std::uint32_t>& distance) {
    Arrangement found{start};
    distance[start] = 0;
    for (std::size_t next = 0; next < found.size(); ++next) {
        const Vertex from = found[next];
        const auto known = std::ssize(found);
        graph.steps += 2 + graph.neighbours[from].size() / 4;
        for (const Vertex to : graph.neighbours[from]) {
            if (distance[to] != unreached) continue;
            distance[to] = distance[from] + 1;
            found.push_back(to);
        }
        std::ranges::sort(found.begin() + known, found.end(), {},
                          [&](Vertex v) { return std::pair(graph.neighbours[v].size(), v); });
    }
    return found;
}

/// Calls `visit(component, distance)` for each component, breadth first from a vertex at one of its far ends.
template <class Visit>
void for_each_component(const Hypergraph& graph, const Visit& visit) {
    std::vector<std::uint32_t> distance(graph.size(), unreached);
    for (Vertex root = 0; root < graph.size(); ++root) {
        if (distance[root] != unreached) continue;
        Arrangement component = breadth_first(graph, root, distance);
        for (int tries = 0; tries < 3; ++tries) {
            for (const Vertex v : component) distance[v] = unreached;
            component = breadth_first(graph, component.back(), distance);
        }
        visit(component, distance);
    }
}

/// Gives the waiting vertex of the highest priority. Priorities only rise.
class VertexQueue {
public:
    explicit VertexQueue(std::uint32_t size) : priority_(size), is_waiting_(size), is_taken_(size) {}

    void raise(Vertex v, double by) {
        priority_[v] += by;
        if (is_waiting_[v] && !is_taken_[v]) heap_.emplace(priority_[v], ~v);
    }
    void admit(Vertex v) {
        if (!is_waiting_[v]) heap_.emplace(priority_[v], ~v);
        is_waiting_[v] = true;
    }
    /// Returns `unreached` if none is waiting.
    Vertex take() {
        while (!heap_.empty() && is_taken_[~heap_.top().second]) heap_.pop();
        if (heap_.empty()) return unreached;
        is_taken_[~heap_.top().second] = true;
        return ~heap_.top().second;
    }

private:
    std::vector<double> priority_;
    std::vector<bool> is_waiting_;
    std::vector<bool> is_taken_;
    std::priority_queue<std::pair<double, Vertex>> heap_;
};

/// The state of `shorten_spans`. Passing a vertex lengthens the edges that begin there, and shortens those that end.
class SpanShortener {
public:
    SpanShortener(const Hypergraph& graph, Arrangement start)
        : graph_(graph),
          row_(std::move(start)),
          position_(positions_in(row_)),
          slope_(graph.size()),
          extra_(graph.size()) {
        for (const Hypergraph::Hyperedge& edge : graph.edges) {
            const auto [first, last] = ends_of(edge, unreached);
            slope_[first] += edge.weight;
            slope_[last] -= edge.weight;
        }
    }

    /// Returns whether the vertex has moved.
    bool move_to_best(Vertex v) {
        // Until it is put back, its own edges pull it towards the stretch between their other vertices.
        double pull = 0;
        others_.clear();
        for (const std::uint32_t e : graph_.edges_at[v]) {
            const auto [first, last] = others_.emplace_back(ends_of(graph_.edges[e], v));
            extra_[first].first += graph_.edges[e].weight;
            extra_[last].second += graph_.edges[e].weight;
            pull -= graph_.edges[e].weight;
        }
        note_ends(v, -1);
        const std::uint32_t from = position_[v];
        const std::uint32_t to = best_position(v, pull);
        for (const auto& [first, last] : others_) extra_[first] = extra_[last] = {};
        for (std::uint32_t at = from; at != to;) {
            const std::uint32_t next = at < to ? at + 1 : at - 1;
            position_[row_[at] = row_[next]] = at;
            at = next;
        }
        position_[row_[to] = v] = to;
        note_ends(v, +1);
        return from != to;
    }

    Arrangement done() && { return std::move(row_); }

private:
    [[nodiscard]] std::pair<Vertex, Vertex> ends_of(const Hypergraph::Hyperedge& edge, Vertex without) const {
        std::uint32_t first = unreached;
        std::uint32_t last = 0;
        graph_.steps += 1 + edge.vertices.size() / 8;
        for (const Vertex v : edge.vertices) {
            if (v == without) continue;
            first = std::min(first, position_[v]);
            last = std::max(last, position_[v]);
        }
        return {row_[first], row_[last]};
    }

    void note_ends(Vertex v, int sign) {
        for (std::size_t i = 0; i < others_.size(); ++i) {
            const double weight = sign * graph_.edges[graph_.edges_at[v][i]].weight;
            const auto [first, last] = others_[i];
            slope_[position_[v] < position_[first] ? v : first] += weight;
            slope_[position_[v] > position_[last] ? v : last] -= weight;
        }
    }

    [[nodiscard]] std::uint32_t best_position(Vertex v, double pull) const {
        constexpr double least_gain = 1e-6;
        graph_.steps += row_.size() / 4;
        double cost = 0;
        double present = 0;
        double least = 0;
        std::uint32_t best = 0;
        std::uint32_t passed = 0;
        for (const Vertex u : row_) {
            if (u == v) {
                present = cost;
                continue;
            }
            pull += extra_[u].first;
            cost += pull + slope_[u];
            pull += extra_[u].second;
            ++passed;
            if (cost < least - least_gain) std::tie(least, best) = std::pair(cost, passed);
        }
        return least < present - least_gain ? best : position_[v];
    }

    const Hypergraph& graph_;
    Arrangement row_;
    std::vector<std::uint32_t> position_;
    std::vector<double> slope_;
    std::vector<std::pair<double, double>> extra_;
    std::vector<std::pair<Vertex, Vertex>> others_;
};

}  // namespace

std::vector<std::uint32_t> positions_in(const Arrangement& arrangement) {
    std::vector<std::uint32_t> positions(arrangement.size());
    for (std::uint32_t i = 0; i < arrangement.size(); ++i) positions[arrangement[i]] = i;
    return positions;
}

Arrangement cuthill_mckee(const Hypergraph& graph) {
    Arrangement all;
    for_each_component(graph, [&](const Arrangement& component, const auto& /*distance*/) {
        all.insert(all.end(), component.begin(), component.end());
    });
    return all;
}

// The front is the vertices that are placed or have a placed neighbour. A vertex is the better the fewer it would add.
Arrangement sloan(const Hypergraph& graph, int front_weight) {
    Arrangement all;
    VertexQueue queue(graph.size());
    std::vector<bool> in_front(graph.size());
    const auto add_to_front = [&](Vertex v) {
        if (in_front[v]) return;
        in_front[v] = true;
        graph.steps += 4 * graph.neighbours[v].size();
        queue.raise(v, front_weight);
        for (const Vertex u : graph.neighbours[v]) {
            queue.raise(u, front_weight);
            queue.admit(u);
        }
    };
    for_each_component(graph, [&](const Arrangement& component, const std::vector<std::uint32_t>& distance) {
        for (const Vertex v : component)
            queue.raise(v, distance[v] - front_weight * static_cast<double>(graph.neighbours[v].size()));
        queue.admit(component.back());
        for (Vertex v = queue.take(); v != unreached; v = queue.take()) {
            all.push_back(v);
            add_to_front(v);
            std::ranges::for_each(graph.neighbours[v], add_to_front);
        }
    });
    return all;
}

Arrangement most_connected_first(const Hypergraph& graph) {
    constexpr std::size_t largest_edge = 64;
    Arrangement all;
    VertexQueue queue(graph.size());
    std::vector<double> degree(graph.size());
    for (const Hypergraph::Hyperedge& edge : graph.edges) {
        for (const Vertex v : edge.vertices) degree[v] += edge.weight;
    }
    for (const Vertex start : cuthill_mckee(graph)) {
        queue.admit(start);
        for (Vertex v = queue.take(); v != unreached; v = queue.take()) {
            all.push_back(v);
            for (const std::uint32_t e : graph.edges_at[v]) {
                const Hypergraph::Hyperedge& edge = graph.edges[e];
                if (edge.vertices.size() > largest_edge) continue;
                graph.steps += 2 * edge.vertices.size();
                for (const Vertex u : edge.vertices) {
                    queue.raise(u, edge.weight / degree[u] / static_cast<double>(edge.vertices.size() - 1));
                    queue.admit(u);
                }
            }
        }
    }
    return all;
}

Arrangement force(const Hypergraph& graph, Arrangement start) {
    constexpr int most_rounds = 60;
    constexpr int patience = 6;
    Arrangement best = start;
    double least = 0;
    for (int round = 0, best_round = 0; round < most_rounds && round <= best_round + patience; ++round) {
        const std::vector<std::uint32_t> position = positions_in(start);
        std::vector<double> sum(graph.size());
        std::vector<double> weight(graph.size());
        double spans = 0;
        for (const Hypergraph::Hyperedge& edge : graph.edges) {
            double centre = 0;
            std::uint32_t first = unreached;
            std::uint32_t last = 0;
            for (const Vertex v : edge.vertices) {
                centre += position[v];
                first = std::min(first, position[v]);
                last = std::max(last, position[v]);
            }
            spans += edge.weight * (last - first);
            centre /= static_cast<double>(edge.vertices.size());
            for (const Vertex v : edge.vertices) {
                sum[v] += edge.weight * centre;
                weight[v] += edge.weight;
            }
            graph.steps += 1 + edge.vertices.size() / 3;
        }
        if (round == 0 || spans < least) std::tie(least, best_round, best) = std::tie(spans, round, start);
        for (Vertex v = 0; v < graph.size(); ++v) sum[v] = weight[v] > 0 ? sum[v] / weight[v] : position[v];
        std::ranges::sort(start, {}, [&](Vertex v) { return std::pair(sum[v], position[v]); });
        graph.steps += 4 * std::uint64_t{graph.size()};
    }
    return best;
}

Arrangement shorten_spans(const Hypergraph& graph, Arrangement start) {
    constexpr std::uint64_t most_steps = 2'000'000;
    const std::uint64_t deadline = graph.steps + most_steps;
    SpanShortener shortener(graph, std::move(start));
    for (bool has_moved = true; has_moved;) {
        has_moved = false;
        for (Vertex v = 0; v < graph.size() && graph.steps < deadline; ++v)
            has_moved = shortener.move_to_best(v) || has_moved;
    }
    return std::move(shortener).done();
}

}  // namespace pnsim::statespace::symbolic
