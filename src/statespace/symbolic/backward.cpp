// Follows firings backwards. Each operation walks a given set of candidates and asks where their firings lead, so no
// event has to be inverted, and no marking is made that cannot be reached.
#include <algorithm>

#include "statespace/symbolic/diagrams.hpp"

namespace pnsim::statespace::symbolic {

// NOLINTBEGIN(misc-no-recursion): one call for each level; see Forest::with_deep_stack.

/// Constrained saturation, after Zhao and Ciardo (ATVA 2009).
Node Diagrams::saturate_back(Level level, Node within, Node goal) {
    if (level < firings_.lowest || goal == empty_set || goal == within) return goal;
    const Call call(Operation::saturate_back, within, goal);
    if (const Node known = forest_.recall(call); known != Forest::unknown) return known;
    Row& row = row_for(level, call);
    if (!row.is_seeded) {
        for (const Edge edge : forest_.edges(goal))
            add(level, row, edge.value, saturate_back(level - 1, forest_.child(within, edge.value), edge.child));
    }
    close_back(level, within, row);
    return finish(level, row);
}

void Diagrams::close_back(Level level, Node within, Row& row) {
    if (firings_.starting_at[level].empty() || row.values.empty()) return;
    std::vector<Arrival>& arrivals = row.arrivals;
    arrivals.clear();
    for (const Edge edge : forest_.edges(within)) {
        for (const Relation relation : firings_.starting_at[level]) {
            relations_.for_each_move(relation, level, edge.value, [&](Move move) {
                arrivals.push_back({move.to, move.next, edge});
            });
        }
    }
    forest_.budget().spend(2 * arrivals.size());
    std::ranges::sort(arrivals, {}, [](const Arrival& one) { return std::tuple(one.to, one.from.value, one.next); });
    follow_changes(row, [&](Value value) {
        for (const Arrival& arrival : std::ranges::equal_range(arrivals, value, {}, &Arrival::to)) {
            const Edge from = arrival.from;
            if (row.child(from.value) == from.child) continue;
            add(level, row, from.value,
                fire_back<Operation::fire_back_and_saturate>(level - 1, from.child, row.children[value], arrival.next));
        }
    });
}

template <Operation Kind>
Node Diagrams::fire_back(Level level, Node within, Node goal, Relation relation) {
    constexpr bool saturates = Kind == Operation::fire_back_and_saturate;
    if (goal == empty_set) return empty_set;
    if (relations_.level(relation) == 0) {
        const Node both = forest_.intersect(level, within, goal);
        return saturates ? saturate_back(level, within, both) : both;
    }
    const Call call(Kind, within, goal, relation);
    if (const Node known = forest_.recall(call); known != Forest::unknown) return known;
    Row& row = row_for(level, call);
    if (!row.is_seeded) {
        forest_.budget().spend(2 + forest_.edges(within).size());
        for (const Edge edge : forest_.edges(within)) {
            relations_.for_each_move(relation, level, edge.value, [&](Move move) {
                add(level, row, edge.value,
                    fire_back<Kind>(level - 1, edge.child, forest_.child(goal, move.to), move.next));
            });
        }
    }
    if constexpr (saturates) close_back(level, within, row);
    return finish(level, row);
}

Node Diagrams::predecessors(Level level, Node within, Node goal, const Rule& rule) {
    if (level < rule.lowest || within == empty_set || goal == empty_set) return empty_set;
    const Call call(Operation::predecessors, within, goal, rule.id);
    if (const Node known = forest_.recall(call); known != Forest::unknown) return known;
    std::vector<Edge>& edges = forest_.gather(level);
    forest_.budget().spend(forest_.edges(within).size());
    for (const Edge edge : forest_.edges(within)) {
        Node found = predecessors(level - 1, edge.child, forest_.child(goal, edge.value), rule);
        for (const Relation relation : rule.starting_at[level]) {
            relations_.for_each_move(relation, level, edge.value, [&](Move move) {
                if (found == edge.child) return;
                const Node more =
                    fire_back<Operation::fire_back>(level - 1, edge.child, forest_.child(goal, move.to), move.next);
                found = forest_.unite(level - 1, found, more);
            });
        }
        if (found != empty_set) edges.push_back({edge.value, found});
    }
    return forest_.remember(call, forest_.make(edges));
}

Node Diagrams::disabled_by_rule(Level level, Node node, const Rule& rule) {
    if (level < rule.lowest || node == empty_set) return node;
    const Call call(Operation::disabled_by_rule, node, 0, rule.id);
    if (const Node known = forest_.recall(call); known != Forest::unknown) return known;
    std::vector<Edge>& edges = forest_.gather(level);
    for (const Edge edge : forest_.edges(node)) {
        Node left = disabled_by_rule(level - 1, edge.child, rule);
        for (const Relation relation : rule.starting_at[level])
            relations_.for_each_move(relation, level, edge.value,
                                     [&](Move move) { left = disabled(level - 1, left, move.next); });
        if (left != empty_set) edges.push_back({edge.value, left});
    }
    return forest_.remember(call, forest_.make(edges));
}

Node Diagrams::disabled(Level level, Node node, Relation relation) {
    if (node == empty_set || relations_.level(relation) == 0) return empty_set;
    const Call call(Operation::disabled, node, 0, relation);
    if (const Node known = forest_.recall(call); known != Forest::unknown) return known;
    std::vector<Edge>& edges = forest_.gather(level);
    for (const Edge edge : forest_.edges(node)) {
        Node left = edge.child;
        relations_.for_each_move(relation, level, edge.value,
                                 [&](Move move) { left = disabled(level - 1, left, move.next); });
        if (left != empty_set) edges.push_back({edge.value, left});
    }
    return forest_.remember(call, forest_.make(edges));
}

bool Diagrams::can_fire(Level level, Node node, Relation relation) {
    if (relations_.level(relation) == 0) return true;
    const Call call(Operation::can_fire, node, 0, relation);
    if (const std::uint32_t known = forest_.recall(call); known != Forest::unknown) return known != 0;
    bool can = false;
    for (Forest::Edges left = forest_.edges(node); !can && !left.empty(); ++left) {
        const Edge edge = *left;
        relations_.for_each_move(relation, level, edge.value,
                                 [&](Move move) { can = can || can_fire(level - 1, edge.child, move.next); });
    }
    return forest_.remember(call, can ? 1 : 0) != 0;
}
// NOLINTEND(misc-no-recursion)

}  // namespace pnsim::statespace::symbolic
