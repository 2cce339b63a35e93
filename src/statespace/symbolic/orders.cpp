// No one heuristic suits all nets, so each makes an order, and the score sorts them.
#include "statespace/symbolic/orders.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <queue>

#include "support/disjoint_sets.hpp"

namespace pnsim::statespace::symbolic {
namespace {

void sort_unique(std::vector<Vertex>& vertices) {
    std::ranges::sort(vertices);
    vertices.erase(std::unique(vertices.begin(), vertices.end()), vertices.end());
}

/// Covers the variables greedily with the semiflows that hold one token.
void join_semiflows(const Encoding& encoding, const Flows& flows, DisjointSets& groups) {
    std::priority_queue<std::pair<std::size_t, std::size_t>> largest;
    for (std::size_t i = 0; i < flows.positive.size(); ++i) {
        const auto tokens = [&](double sum, const net::Weighted& term) {
            return sum + static_cast<double>(term.weight) * static_cast<double>(encoding.initial[term.index]);
        };
        if (std::accumulate(flows.positive[i].begin(), flows.positive[i].end(), 0.0, tokens) == 1)
            largest.emplace(flows.positive[i].size(), i);
    }
    std::vector<bool> is_taken(encoding.initial.size());
    while (!largest.empty()) {
        const auto [size, flow] = largest.top();
        largest.pop();
        std::vector<PlaceId> left;
        for (const net::Weighted& term : flows.positive[flow]) {
            if (!is_taken[term.index]) left.push_back(term.index);
        }
        if (left.size() < size) {
            if (left.size() > 1) largest.emplace(left.size(), flow);
            continue;
        }
        for (const PlaceId p : left) {
            is_taken[p] = true;
            groups.unite(left.front(), p);
        }
    }
}

/// Makes each input of the event a neighbour of each output, or of a few if there are many.
void add_neighbours(const Event& event, const std::vector<Vertex>& vertex_of, Hypergraph& graph) {
    constexpr std::size_t most_pairs = 100;
    std::vector<Vertex> inputs;
    std::vector<Vertex> outputs;
    for (const Touch& touch : event.touches) {
        if (touch.low > 0 || touch.change <= 0) inputs.push_back(vertex_of[touch.place]);
        if (touch.low + touch.change > 0) outputs.push_back(vertex_of[touch.place]);
    }
    if (inputs.empty()) inputs = outputs;
    if (outputs.empty()) outputs = inputs;
    sort_unique(inputs);
    sort_unique(outputs);
    if (inputs.size() < outputs.size()) std::swap(inputs, outputs);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        for (std::size_t j = 0; j < std::min(outputs.size(), 1 + most_pairs / inputs.size()); ++j) {
            const Vertex output = outputs[(i + j + 1) % outputs.size()];
            if (output == inputs[i]) continue;
            graph.neighbours[inputs[i]].push_back(output);
            graph.neighbours[output].push_back(inputs[i]);
        }
    }
}

/// An edge for the levels of each event, and one for those of each flow. Both kinds weigh the same in all.
Hypergraph hypergraph_of(const Encoding& encoding, const Flows& flows, const LevelOrder& groups) {
    Hypergraph graph{.edges_at = std::vector<std::vector<std::uint32_t>>(groups.size()),
                     .neighbours = std::vector<std::vector<Vertex>>(groups.size())};
    std::vector<Vertex> vertex_of(encoding.initial.size());
    for (Vertex v = 0; v < groups.size(); ++v) {
        for (const PlaceId p : groups[v]) vertex_of[p] = v;
    }
    using Weights = std::map<std::vector<Vertex>, double>;
    const auto add = [&](Weights& weights, std::vector<Vertex> vertices, double weight) {
        graph.steps += 20 + 4 * vertices.size();
        sort_unique(vertices);
        if (vertices.size() > 1) weights[vertices] += weight;
    };
    Weights of_events;
    for (const Event& event : encoding.events) {
        std::vector<Vertex> vertices;
        for (const Touch& touch : event.touches) vertices.push_back(vertex_of[touch.place]);
        add(of_events, std::move(vertices), 1);
        add_neighbours(event, vertex_of, graph);
    }
    Weights of_flows;
    for (const auto& flow : flows.positive.size() < flows.basis.size() ? flows.basis : flows.positive) {
        std::vector<Vertex> vertices;
        double range = 1;
        for (const net::Weighted& term : flow) {
            vertices.push_back(vertex_of[term.index]);
            range = std::max(range, flows.range[term.index]);
        }
        add(of_flows, std::move(vertices), std::log2(1 + range));
    }
    double events_weight = 0;
    double flows_weight = 0;
    // Events on the same levels share much of their work.
    for (auto& entry : of_events) events_weight += entry.second = std::sqrt(entry.second);
    for (const auto& entry : of_flows) flows_weight += entry.second;
    for (const auto& [vertices, weight] : of_flows)
        of_events[vertices] += weight * std::max(1.0, events_weight) / flows_weight;
    for (const auto& [vertices, weight] : of_events) {
        for (const Vertex v : vertices) graph.edges_at[v].push_back(static_cast<std::uint32_t>(graph.edges.size()));
        graph.edges.push_back({vertices, weight});
    }
    std::ranges::for_each(graph.neighbours, sort_unique);
    return graph;
}

/// Saturation does best if the events start on low levels, so the order is turned over if that brings them lower.
LevelOrder upright(const Encoding& encoding, const LevelOrder& groups, const Arrangement& arrangement) {
    LevelOrder order;
    std::vector<std::int64_t> level_of(encoding.initial.size());
    for (const Vertex v : arrangement) {
        for (const PlaceId p : groups[v]) level_of[p] = std::ssize(order);
        order.push_back(groups[v]);
    }
    std::int64_t gain = 0;
    for (const Event& event : encoding.events) {
        if (event.touches.empty()) continue;
        const auto [low, high] =
            std::ranges::minmax(event.touches, {}, [&](const Touch& touch) { return level_of[touch.place]; });
        gain += level_of[high.place] - (std::ssize(order) - 1 - level_of[low.place]);
    }
    if (gain > 0) std::ranges::reverse(order);
    return order;
}

}  // namespace

LevelOrder groups_of(const Encoding& encoding, const Flows& flows, Grouping grouping) {
    DisjointSets groups(encoding.initial.size());
    for (const Event& event : encoding.events) {
        if (!event.has_formulas) continue;
        const PlaceId first = std::ranges::find_if(event.touches, &Touch::by_rule)->place;
        for (const Touch& touch : event.touches) {
            if (touch.by_rule) groups.unite(first, touch.place);
        }
    }
    if (grouping == Grouping::semiflows) join_semiflows(encoding, flows, groups);
    std::map<std::uint32_t, PlaceId> first_of_unit;
    for (const PlaceId p : encoding.variables) {
        const std::uint32_t unit = grouping == Grouping::units ? encoding.net->places[p].unit : 0;
        if (unit != 0) groups.unite(first_of_unit.try_emplace(unit, p).first->second, p);
    }
    LevelOrder found;
    std::vector<std::uint32_t> index_of(encoding.initial.size(), none);
    for (const PlaceId p : encoding.variables) {
        std::uint32_t& index = index_of[groups.find(p)];
        if (index == none) index = static_cast<std::uint32_t>(found.size());
        found.resize(std::max<std::size_t>(found.size(), index + 1));
        found[index].push_back(p);
    }
    if (found.empty()) found.emplace_back();
    return found;
}

std::vector<LevelOrder> orders_of(const Encoding& encoding, const Flows& flows, const LevelOrder& groups,
                                  Budget& budget) {
    if (groups.size() == 1) return {groups};
    const Hypergraph graph = hypergraph_of(encoding, flows, groups);
    Arrangement given(groups.size());
    std::iota(given.begin(), given.end(), 0);
    std::ranges::stable_sort(given, {}, [&](Vertex v) { return encoding.net->places[groups[v].front()].unit; });
    std::multimap<double, Arrangement> scored;
    const auto add = [&](Arrangement arrangement) {
        if (arrangement.front() > arrangement.back()) std::ranges::reverse(arrangement);
        const auto is_same = [&](const auto& entry) { return entry.second == arrangement; };
        if (std::ranges::none_of(scored, is_same))
            scored.emplace(order_score(graph, groups, flows, arrangement), arrangement);
        budget.spend(std::exchange(graph.steps, 0));
    };
    for (const Arrangement& start :
         {given, sloan(graph, 2), sloan(graph, 16), cuthill_mckee(graph), most_connected_first(graph)}) {
        add(start);
        add(shorten_spans(graph, start));
        add(shorten_spans(graph, force(graph, start)));
    }
    std::vector<LevelOrder> orders;
    for (const auto& entry : scored) orders.push_back(upright(encoding, groups, entry.second));
    return orders;
}

}  // namespace pnsim::statespace::symbolic
