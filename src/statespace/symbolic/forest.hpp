// Multi-valued decision diagrams: sets of tuples, stored as graphs in which equal parts are shared.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "statespace/symbolic/budget.hpp"
#include "support/paged_array.hpp"

namespace pnsim::statespace::symbolic {

/// Levels are numbered from 1 at the bottom. Level 0 has only the two nodes below.
using Level = std::uint32_t;
/// One of the values of a level.
using Value = std::uint32_t;
/// A set of tuples, with a value for each level from the node's own down to 1. Equal sets are the same node.
using Node = std::uint32_t;

constexpr Node empty_set = 0;
constexpr Node terminal = 1;  ///< the set that holds the tuple of length 0

/// The tuples of a node that begin with `value` go on as in `child`, which is on the next level and is not empty.
struct Edge {
    Value value = 0;
    Node child = empty_set;

    bool operator==(const Edge&) const = default;
};

[[nodiscard]] std::uint32_t hash_of(std::span<const Edge> edges);

/// The operations whose results are cached.
enum class Operation : std::uint8_t {
    unite,
    intersect,
    subtract,
    saturate,
    successors,
    fire,
    saturate_back,
    fire_back_and_saturate,
    predecessors,
    fire_back,
    disabled_by_rule,
    disabled,
    can_fire,
    passing,  ///< one whose results hold only for one ticket
};

/// An operation with its arguments.
struct Call {
    Call() = default;
    Call(Operation operation, Node first, std::uint32_t second, std::uint32_t third = 0)
        : a(first), b(second), c(third << 4U | static_cast<std::uint32_t>(operation)) {}

    std::uint32_t a = empty_set;  ///< no call has an empty set here
    std::uint32_t b = 0;
    std::uint32_t c = 0;

    bool operator==(const Call&) const = default;
};

/// Holds the nodes of all diagrams with the same levels. No path skips a level, and a node lists only the values that
/// it has, so no bounds need be known. Nodes are kept until the forest ends, or until `keep_only`.
class Forest {
public:
    static constexpr std::uint32_t unknown = UINT32_MAX;

    /// The edges of a node, by rising value. The range stays valid while new nodes are made.
    class Edges {
    public:
        Edges(const PagedArray<Edge>& cells, std::uint32_t at, std::uint32_t end)
            : cells_(&cells), at_(at), end_(end) {}
        [[nodiscard]] Edges begin() const { return *this; }
        [[nodiscard]] static std::default_sentinel_t end() { return {}; }
        bool operator==(std::default_sentinel_t /*end*/) const { return empty(); }
        void operator++() { ++at_; }
        Edge operator*() const { return (*cells_)[at_]; }
        [[nodiscard]] bool empty() const { return at_ == end_; }
        [[nodiscard]] std::uint32_t size() const { return end_ - at_; }

    private:
        const PagedArray<Edge>* cells_;
        std::uint32_t at_;
        std::uint32_t end_;
    };

    Forest(Level height, Budget& budget);

    [[nodiscard]] Level height() const { return static_cast<Level>(scratch_.size() - 1); }
    [[nodiscard]] Budget& budget() const { return budget_; }
    [[nodiscard]] Edges edges(Node node) const { return {cells_, node + 1, node + 1 + cells_[node].value}; }
    [[nodiscard]] Node child(Node node, Value value) const;
    /// Nodes are numbered without gaps, so that a table can have an entry for each.
    [[nodiscard]] std::uint32_t number(Node node) const { return cells_[node].child; }
    [[nodiscard]] std::uint32_t nodes() const { return nodes_; }

    /// The node with these edges, which must be sorted by value.
    Node make(std::span<const Edge> edges);
    /// An empty list in which to gather the edges of a node. Operations on lower levels leave it alone.
    std::vector<Edge>& gather(Level level) {
        scratch_[level].clear();
        return scratch_[level];
    }

    // NOLINTBEGIN(misc-no-recursion): one call for each level; see with_deep_stack.
    Node unite(Level level, Node a, Node b) {
        if (a == b || b == empty_set) return a;
        return a == empty_set ? b : merge<Operation::unite>(level, std::min(a, b), std::max(a, b));
    }
    Node intersect(Level level, Node a, Node b) {
        if (a == empty_set || b == empty_set) return empty_set;
        return a == b ? a : merge<Operation::intersect>(level, std::min(a, b), std::max(a, b));
    }
    Node subtract(Level level, Node a, Node b) {
        if (a == b || a == empty_set) return empty_set;
        return b == empty_set ? a : merge<Operation::subtract>(level, a, b);
    }
    // NOLINTEND(misc-no-recursion)

    /// The result of an earlier call, or `unknown`. The cache forgets little until memory is short.
    [[nodiscard]] std::uint32_t recall(const Call& call) const {
        budget_.spend(2);
        const Memo& memo = cache_[slot_of(call)];
        return memo.call == call ? memo.result : unknown;
    }
    /// Returns the result.
    std::uint32_t remember(const Call& call, std::uint32_t result) {
        if (++remembered_ > cache_.size() / 2) grow_cache();
        cache_[slot_of(call)] = {call, result};
        return result;
    }
    /// A number that no earlier call of Operation::passing has had as its third argument.
    std::uint32_t new_ticket() { return ++tickets_; }

    /// Frees the nodes that the roots do not need, and gives the roots their new names. All else that names a node is
    /// void then. The cache must hold only calls whose first two arguments, and whose results, are nodes.
    void keep_only(std::span<Node* const> roots);
    [[nodiscard]] std::size_t cells() const { return used_; }

    /// The nodes of a diagram, by level.
    [[nodiscard]] std::vector<std::vector<Node>> layers(Level top, Node root) const;
    /// Does the job on a stack that has room for a recursion through all levels.
    void with_deep_stack(const std::function<void()>& job) const;

private:
    static constexpr unsigned first_table_bits = 10;

    struct Memo {
        Call call;
        std::uint32_t result = 0;
    };
    struct Slot {
        std::uint32_t hash;
        Node node;
    };

    /// The slot that has the call, or else the one in which to keep it.
    [[nodiscard]] std::size_t slot_of(const Call& call) const {
        const std::uint64_t pair = (std::uint64_t{call.a} << 32U | call.b) * 0x9e37'79b9'7f4a'7c15U;
        const std::size_t home = ((pair ^ pair >> 32U) + call.c) * 0xd6e8'feb8'6659'fd93U >> cache_shift_;
        constexpr std::size_t most_probes = 8;
        for (std::size_t i = 0; i < most_probes; ++i) {
            const Call& kept = cache_[home ^ i].call;
            if (kept == call || kept.a == empty_set) return home ^ i;
        }
        return home;
    }
    template <Operation Kind>
    Node merge(Level level, Node a, Node b);
    static void insert(PagedArray<Slot>& table, Slot slot);
    void grow_table();
    void grow_cache();

    Budget& budget_;
    MemoryClaim claim_;
    /// A node is the index of a cell with its size and its number, after which come its edges.
    PagedArray<Edge> cells_;
    std::size_t used_ = 2;
    std::uint32_t nodes_ = 2;
    PagedArray<Slot> table_;
    PagedArray<Memo> cache_;
    unsigned cache_shift_ = 64 - first_table_bits;
    std::size_t remembered_ = 0;
    std::uint32_t tickets_ = 0;
    std::vector<std::vector<Edge>> scratch_;
};

}  // namespace pnsim::statespace::symbolic
