// Follows firings forwards. A node is saturated if it is closed under all events that touch no higher level. Nodes are
// saturated from the bottom up, which keeps the diagram far smaller on the way than breadth-first layers would.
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

Node Diagrams::node_of(Level level, Row& row) {
    std::vector<Edge>& edges = forest_.gather(level);
    if (row.children.size() <= 8 * row.values.size()) {
        for (Value value = 0; value < row.children.size(); ++value) {
            if (row.children[value] != empty_set) edges.push_back({value, row.children[value]});
        }
    } else {
        std::ranges::sort(row.values);
        for (const Value value : row.values) edges.push_back({value, row.children[value]});
    }
    return forest_.make(edges);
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
std::pair<double, Level> Diagrams::largest_row() {
    claim_.take((forest_.nodes() - tuples_.size()) * sizeof(double));
    tuples_.grow_to(forest_.nodes());
    std::pair<double, Level> largest{1, 1};
    for (Level level = 1; level <= top(); ++level) {
        double tuples = 0;
        for (const Value value : rows_[level].values) tuples += tuples_in(rows_[level].children[value]);
        largest = std::max(largest, {tuples, level});
    }
    return largest;
}

double Diagrams::markings_found() { return largest_row().first; }

std::pair<Level, Node> Diagrams::largest_part_found() {
    const Level level = largest_row().second;
    return {level, node_of(level, rows_[level])};
}

void Diagrams::collect_garbage(Node& start) {
    claim_.give_back(tuples_.size() * sizeof(double));
    tuples_ = {};
    std::vector<Node*> roots{&start};
    for (Row& row : rows_) {
        roots.insert(roots.end(), {&row.call.a, &row.call.b});
        for (const Value value : row.values) roots.push_back(&row.children[value]);
    }
    forest_.keep_only(roots);
}

/// Saturates the union of a saturated node and any other. Only the values that gain something are followed, so this
/// costs far less than to saturate the second node from nothing.
Node Diagrams::saturate(Level level, Node saturated, Node more) {
    if (more == empty_set || more == saturated) return saturated;
    if (level < firings_.lowest) return forest_.unite(level, saturated, more);
    const Call call(Operation::saturate, more, saturated);
    if (const Node known = forest_.recall(call); known != Forest::unknown) return known;
    Row& row = row_for(level, call);
    const auto enlarge = [&](Value value, Node child) {
        const Node after = saturate(level - 1, row.child(value), child);
        if (after == row.child(value)) return;
        put(level, row, value, after);
        row.changed.add(value);
    };
    if (!row.is_seeded) {
        forest_.budget().spend(2 + (forest_.edges(saturated).size() + forest_.edges(more).size()) / 4);
        if (row.values.empty()) {
            for (const Edge edge : forest_.edges(saturated)) put(level, row, edge.value, edge.child);
        }
        for (const Edge edge : forest_.edges(more)) enlarge(edge.value, edge.child);
    }
    if (firings_.starting_at[level].empty()) return finish(level, row);
    follow_changes(row, [&](Value value) {
        for (const Relation relation : firings_.starting_at[level]) {
            relations_.for_each_move(relation, level, value, [&](Move move) {
                const Node image = fire(level - 1, row.children[value], move.next);
                enlarge(move.to, forest_.subtract(level - 1, image, row.child(move.to)));
            });
        }
    });
    return finish(level, row);
}

Node Diagrams::fire(Level level, Node node, Relation relation) {
    if (relations_.level(relation) == 0) return node;
    const Call call(Operation::fire, node, 0, relation);
    if (const Node known = forest_.recall(call); known != Forest::unknown) return known;
    forest_.budget().spend(2 + forest_.edges(node).size() / 2);
    if (relations_.level(relation) < level) {
        std::vector<Edge>& edges = forest_.gather(level);
        for (const Edge edge : forest_.edges(node)) {
            if (const Node image = fire(level - 1, edge.child, relation); image != empty_set)
                edges.push_back({edge.value, image});
        }
        return forest_.remember(call, forest_.make(edges));
    }
    Row& row = row_for(level, call);
    for (const Edge edge : forest_.edges(node)) {
        relations_.for_each_move(relation, level, edge.value,
                                 [&](Move move) { add(level, row, move.to, fire(level - 1, edge.child, move.next)); });
    }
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
                add(level, row, move.to, fire(level - 1, edge.child, move.next));
            });
        }
    }
    return finish(level, row);
}
// NOLINTEND(misc-no-recursion)

}  // namespace pnsim::statespace::symbolic
