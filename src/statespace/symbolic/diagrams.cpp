// Follows firings forwards. A node is saturated if it is closed under all events that touch no higher level. Each node
// is saturated before it is stored, so few nodes are made that the final diagram does not need.
#include "statespace/symbolic/diagrams.hpp"

#include <algorithm>

namespace pnsim::statespace::symbolic {

Diagrams::Diagrams(std::shared_ptr<const Encoding> encoding, LevelOrder order, Budget& budget)
    : encoding_(std::move(encoding)),
      levels_(*encoding_, std::move(order), budget),
      forest_(levels_.height(), budget),
      relations_(*encoding_, levels_, budget),
      firings_(relations_.rule_of(encoding_->events, encoding_->events)),
      rows_(levels_.height() + 1),
      claim_(budget) {}

Node Diagrams::singleton(const Marking& marking) {
    Node node = terminal;
    for (Level level = 1; level <= top(); ++level) {
        const Edge edge{levels_.value_in(level, marking), node};
        node = forest_.make({&edge, 1});
    }
    return node;
}

Marking Diagrams::any_marking(Node set) const {
    Marking marking = encoding_->initial;
    for (const PlaceId p : encoding_->variables) marking[p] = 0;
    for (Level level = top(); level > 0; --level) {
        const Edge edge = *forest_.edges(set);
        for (const auto& [place, tokens] : levels_.state(level, edge.value)) marking[place] = tokens;
        set = edge.child;
    }
    return marking;
}

bool Diagrams::contains(Node set, const Marking& marking) {
    for (Level level = top(); level > 0 && set != empty_set; --level)
        set = forest_.child(set, levels_.value_in(level, marking));
    return set != empty_set;
}

Node Diagrams::finish(Level level, Row& row) {
    std::vector<Edge>& edges = forest_.gather(level);
    if (row.children.size() <= 8 * row.values.size()) {
        for (Value value = 0; value < row.children.size(); ++value) {
            if (row.children[value] != empty_set) edges.push_back({value, row.children[value]});
        }
    } else {
        std::ranges::sort(row.values);
        for (const Value value : row.values) edges.push_back({value, row.children[value]});
    }
    return forest_.remember(row.call, forest_.make(edges));
}

// NOLINTBEGIN(misc-no-recursion): one call for each level; see Forest::with_deep_stack.
double Diagrams::tuples_in(Node node) {
    if (node == terminal) return 1;
    double& tuples = tuples_[forest_.number(node)];
    if (tuples == 0) {
        for (const Edge edge : forest_.edges(node)) tuples += tuples_in(edge.child);
    }
    return tuples;
}

// The levels above a row have let its firings pass, so each of its tuples ends some reachable marking.
double Diagrams::markings_found() {
    claim_.take((forest_.nodes() - tuples_.size()) * sizeof(double));
    tuples_.grow_to(forest_.nodes());
    double most = 1;
    for (const Row& row : rows_) {
        double tuples = 0;
        for (const Value value : row.values) tuples += tuples_in(row.children[value]);
        most = std::max(most, tuples);
    }
    return most;
}

Node Diagrams::saturate(Level level, Node node) {
    if (level < firings_.lowest || node == empty_set) return node;
    const Call call(Operation::saturate, node, 0);
    if (const Node known = forest_.recall(call); known != Forest::unknown) return known;
    Row& row = row_for(level, call);
    if (!row.is_seeded) {
        for (const Edge edge : forest_.edges(node)) add(level, row, edge.value, saturate(level - 1, edge.child));
    }
    close(level, row);
    return finish(level, row);
}

/// Fires the events that start on the level until they add nothing to the row, whose children must be saturated.
void Diagrams::close(Level level, Row& row) {
    const std::vector<Relation>& starting = firings_.starting_at[level];
    if (starting.empty()) return;
    follow_changes(row, [&](Value value) {
        for (const Relation relation : starting) {
            relations_.for_each_move(relation, level, value, [&](Move move) {
                add(level, row, move.to, fire<Operation::fire_and_saturate>(level - 1, row.children[value], move.next));
            });
        }
    });
}

template <Operation Kind>
Node Diagrams::fire(Level level, Node node, Relation relation) {
    if (relations_.level(relation) == 0) return node;
    const Call call(Kind, node, 0, relation);
    if (const Node known = forest_.recall(call); known != Forest::unknown) return known;
    Row& row = row_for(level, call);
    if (!row.is_seeded) {
        forest_.budget().spend(2 + forest_.edges(node).size() / 2);
        for (const Edge edge : forest_.edges(node)) {
            relations_.for_each_move(relation, level, edge.value, [&](Move move) {
                add(level, row, move.to, fire<Kind>(level - 1, edge.child, move.next));
            });
        }
    }
    if constexpr (Kind == Operation::fire_and_saturate) close(level, row);
    return finish(level, row);
}

Node Diagrams::successors(Level level, Node node) {
    if (level < firings_.lowest || node == empty_set) return empty_set;
    const Call call(Operation::successors, node, 0);
    if (const Node known = forest_.recall(call); known != Forest::unknown) return known;
    Row& row = row_for(level, call);
    for (const Edge edge : forest_.edges(node)) {
        add(level, row, edge.value, successors(level - 1, edge.child));
        for (const Relation relation : firings_.starting_at[level]) {
            relations_.for_each_move(relation, level, edge.value, [&](Move move) {
                add(level, row, move.to, fire<Operation::fire>(level - 1, edge.child, move.next));
            });
        }
    }
    return finish(level, row);
}
// NOLINTEND(misc-no-recursion)

}  // namespace pnsim::statespace::symbolic
