// Sets of markings under one order of the variables, and where the firings lead from them.
#pragma once

#include <memory>

#include "statespace/symbolic/relations.hpp"
#include "statespace/symbolic/worklist.hpp"

namespace pnsim::statespace::symbolic {

/// The sets that its public functions take and return are nodes of the top level. Those functions recurse through the
/// levels, so call them inside `Forest::with_deep_stack`. They throw Stopped.
class Diagrams {
public:
    Diagrams(std::shared_ptr<const Encoding> encoding, LevelOrder order, Budget& budget);

    [[nodiscard]] const Encoding& encoding() const { return *encoding_; }
    [[nodiscard]] Level top() const { return levels_.height(); }
    [[nodiscard]] Levels& levels() { return levels_; }
    [[nodiscard]] Forest& forest() { return forest_; }
    [[nodiscard]] Relations& relations() { return relations_; }
    [[nodiscard]] const Rule& firings() const { return firings_; }

    Node unite(Node a, Node b) { return forest_.unite(top(), a, b); }
    Node intersect(Node a, Node b) { return forest_.intersect(top(), a, b); }
    Node subtract(Node a, Node b) { return forest_.subtract(top(), a, b); }
    Node singleton(const Marking& marking);
    /// The set must not be empty.
    [[nodiscard]] Marking any_marking(Node set) const;
    bool contains(Node set, const Marking& marking);

    /// All that can be reached from the set, by saturation (Ciardo, Lüttgen and Siminiceanu, TACAS 2001).
    Node reachable_from(Node set) { return saturate(top(), empty_set, set); }
    /// A number of markings that an unfinished `reachable_from` has surely found.
    double markings_found();
    /// The ends of those markings, as a node and its level.
    std::pair<Level, Node> largest_part_found();
    /// Frees what an unfinished `reachable_from(start)` no longer needs. Nothing else may have been computed.
    void collect_garbage(Node& start);
    Node successors(Node set) { return successors(top(), set); }
    /// The markings of `within` from which one firing of the rule leads into `goal`.
    Node predecessors(Node within, Node goal, const Rule& rule) { return predecessors(top(), within, goal, rule); }
    /// The markings from which a path inside `within` leads into `goal`, which must be a part of `within`.
    Node reaching(Node within, Node goal) { return saturate_back(top(), within, goal); }
    /// The markings of the set in which no event of the rule can fire.
    Node disabled(Node set, const Rule& rule) { return disabled_by_rule(top(), set, rule); }
    /// Whether the relation can fire from some tuple of a node on that level.
    bool can_fire(Level level, Node node, Relation relation);

private:
    /// A move from an edge of a node, listed by the value that it leads to.
    struct Arrival {
        Value to = 0;
        Relation next = 0;
        Edge from;
    };
    /// A node under construction. There is one for each level, since an operation calls others only on lower levels.
    /// If a call is stopped, its row stays as it is, and the same call later goes on with it.
    struct Row {
        Call call;
        bool is_seeded = false;
        std::vector<Node> children;  ///< by value
        std::vector<Value> values;   ///< those with a child
        Worklist changed;            ///< the values whose firings must be followed again
        std::vector<Arrival> arrivals;

        [[nodiscard]] Node child(Value value) const { return value < children.size() ? children[value] : empty_set; }
    };

    Row& row_for(Level level, const Call& call);
    void put(Level level, Row& row, Value value, Node child);
    void add(Level level, Row& row, Value value, Node child);
    template <class Follow>
    void follow_changes(Row& row, const Follow& follow);
    Node node_of(Level level, Row& row);
    Node finish(Level level, Row& row) { return forest_.remember(row.call, node_of(level, row)); }
    std::pair<double, Level> largest_row();
    double tuples_in(Node node);

    Node saturate(Level level, Node saturated, Node more);
    Node fire(Level level, Node node, Relation relation);
    Node successors(Level level, Node node);

    Node saturate_back(Level level, Node within, Node goal);
    void close_back(Level level, Node within, Row& row);
    template <Operation Kind>
    Node fire_back(Level level, Node within, Node goal, Relation relation);
    Node predecessors(Level level, Node within, Node goal, const Rule& rule);
    Node disabled_by_rule(Level level, Node node, const Rule& rule);
    Node disabled(Level level, Node node, Relation relation);

    std::shared_ptr<const Encoding> encoding_;
    Levels levels_;
    Forest forest_;
    Relations relations_;
    Rule firings_;
    std::vector<Row> rows_;
    MemoryClaim claim_;
    PagedArray<double> tuples_;  ///< by the number of a node; 0 if they are not counted yet
};

/// The reachable markings of a net.
struct Reached {
    Reached(std::shared_ptr<const Encoding> encoding, LevelOrder order, Budget& budget)
        : diagrams(std::move(encoding), std::move(order), budget) {}

    Diagrams diagrams;
    Node markings = empty_set;
};

inline Diagrams::Row& Diagrams::row_for(Level level, const Call& call) {
    Row& row = rows_[level];
    if (row.call == call) return row;
    for (const Value value : row.values) row.children[value] = empty_set;
    row.changed.clear(row.values);
    row.values.clear();
    row.is_seeded = false;
    row.call = call;
    return row;
}

inline void Diagrams::add(Level level, Row& row, Value value, Node child) {
    if (child == empty_set) return;
    const Node before = row.child(value);
    const Node both = forest_.unite(level - 1, before, child);
    if (both == before) return;
    put(level, row, value, both);
    row.changed.add(value);
}

inline void Diagrams::put(Level level, Row& row, Value value, Node child) {
    if (value >= row.children.size()) {
        row.children.resize(levels_.values(level));
        row.changed.grow_to(levels_.values(level));
    }
    if (row.children[value] == empty_set) row.values.push_back(value);
    row.children[value] = child;
}

template <class Follow>
void Diagrams::follow_changes(Row& row, const Follow& follow) {  // NOLINT(misc-no-recursion): as its callers.
    row.is_seeded = true;
    row.changed.drain([&](Value value) {  // NOLINT(misc-no-recursion)
        forest_.budget().spend(1);
        follow(value);
    });
}

}  // namespace pnsim::statespace::symbolic
