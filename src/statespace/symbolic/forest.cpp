// The table that keeps nodes unique, the cache of results, and the operations on sets.
#include "statespace/symbolic/forest.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace pnsim::statespace::symbolic {

std::uint32_t hash_of(std::span<const Edge> edges) {
    std::uint64_t hash = 0;
    for (const Edge edge : edges)
        hash = (std::rotl(hash, 23) ^ (std::uint64_t{edge.value} << 32U | edge.child)) * 0x9e37'79b9'7f4a'7c15U;
    return static_cast<std::uint32_t>((hash ^ hash >> 32U) * 0xd6e8'feb8'6659'fd93U >> 32U);
}

Forest::Forest(Level height, Budget& budget)
    : budget_(budget),
      claim_(budget),
      cells_(2),
      table_(1U << first_table_bits),
      cache_(1U << first_table_bits),
      scratch_(height + 1) {
    cells_[terminal].child = 1;
    claim_.take(table_.size() * sizeof(Slot) + cache_.size() * sizeof(Memo));
}

Node Forest::child(Node node, Value value) const {
    const std::span<const Edge> all(cells_.data() + node + 1, cells_[node].value);
    const auto found = std::ranges::lower_bound(all, value, {}, &Edge::value);
    return found != all.end() && found->value == value ? found->child : empty_set;
}

Node Forest::make(std::span<const Edge> edges) {
    if (edges.empty()) return empty_set;
    budget_.spend(2 + edges.size() / 4);
    if (nodes_ > table_.size() / 2) grow_table();
    const std::uint32_t hash = hash_of(edges);
    const std::size_t mask = table_.size() - 1;
    std::size_t at = hash & mask;
    for (; table_[at].node != empty_set; at = (at + 1) & mask) {
        if (table_[at].hash != hash) continue;
        const Edge* const cell = &cells_[table_[at].node];
        if (cell->value == edges.size() && std::equal(edges.begin(), edges.end(), cell + 1)) return table_[at].node;
    }
    const std::size_t end = used_ + edges.size() + 1;
    if (end > cells_.size()) {
        if (end >= unknown) throw Stopped(Cutoff::memory);
        claim_.take((end - cells_.size()) * sizeof(Edge));
        cells_.grow_to(end);
    }
    const std::size_t node = std::exchange(used_, end);
    cells_[node] = {static_cast<Value>(edges.size()), nodes_++};
    std::ranges::copy(edges, &cells_[node + 1]);
    table_[at] = {hash, static_cast<Node>(node)};
    return static_cast<Node>(node);
}

void Forest::insert(PagedArray<Slot>& table, Slot slot) {
    std::size_t at = slot.hash & (table.size() - 1);
    while (table[at].node != empty_set) at = (at + 1) & (table.size() - 1);
    table[at] = slot;
}

void Forest::grow_table() {
    claim_.take(2 * table_.size() * sizeof(Slot));
    PagedArray<Slot> larger(2 * table_.size());
    for (const Slot slot : std::span(table_.data(), table_.size())) {
        if (slot.node != empty_set) insert(larger, slot);
    }
    claim_.give_back(table_.size() * sizeof(Slot));
    table_ = std::move(larger);
}

// A smaller cache only costs time, so it leaves most of the memory to the nodes.
void Forest::grow_cache() {
    const std::size_t bytes = 2 * cache_.size() * sizeof(Memo);
    if (budget_.bytes() + 2 * bytes > budget_.most_bytes()) {
        remembered_ = 0;
        return;
    }
    claim_.take(bytes);
    const PagedArray<Memo> smaller = std::exchange(cache_, PagedArray<Memo>(2 * cache_.size()));
    --cache_shift_;
    for (const Memo& memo : std::span(smaller.data(), smaller.size())) {
        if (memo.call.a != empty_set) cache_[slot_of(memo.call)] = memo;
    }
    claim_.give_back(bytes / 2);
}

// NOLINTBEGIN(misc-no-recursion): one call for each level; see with_deep_stack.
template <Operation Kind>
Node Forest::merge(Level level, Node a, Node b) {
    const Call call(Kind, a, b);
    if (const Node known = recall(call); known != unknown) return known;
    std::vector<Edge>& result = gather(level);
    Edges left = edges(a);
    Edges right = edges(b);
    budget_.spend((left.size() + right.size()) / 4);
    // A result that equals an operand is common, and needs no look into the table.
    bool is_a = true;
    bool is_b = true;
    while (!left.empty() || (Kind == Operation::unite && !right.empty())) {
        const Value value = std::min(left.empty() ? unknown : (*left).value, right.empty() ? unknown : (*right).value);
        const auto take = [value](Edges& from) {
            if (from.empty() || (*from).value != value) return empty_set;
            const Node taken = (*from).child;
            ++from;
            return taken;
        };
        const Node x = take(left);
        const Node y = take(right);
        const Node below = Kind == Operation::unite       ? unite(level - 1, x, y)
                           : Kind == Operation::intersect ? intersect(level - 1, x, y)
                                                          : subtract(level - 1, x, y);
        is_a = is_a && below == x;
        is_b = is_b && below == y;
        if (below != empty_set) result.push_back({value, below});
    }
    return remember(call, is_a ? a : (is_b && right.empty() ? b : make(result)));
}
// NOLINTEND(misc-no-recursion)

template Node Forest::merge<Operation::unite>(Level, Node, Node);
template Node Forest::merge<Operation::intersect>(Level, Node, Node);
template Node Forest::merge<Operation::subtract>(Level, Node, Node);

// Memory is short when this is called, so the hash table serves meanwhile to hold each node's new name by its number.
void Forest::keep_only(std::span<Node* const> roots) {
    const std::span<Slot> names(table_.data(), table_.size());
    std::ranges::fill(names, Slot{});
    names[1].node = terminal;
    std::vector<Node> open;
    for (const Node* root : roots) open.push_back(*root);
    while (!open.empty()) {
        const Node node = open.back();
        open.pop_back();
        if (node == empty_set || std::exchange(names[number(node)].node, terminal) != empty_set) continue;
        for (const Edge edge : edges(node)) open.push_back(edge.child);
    }
    std::size_t size = 2;
    for (Node node = 2; node < used_; node += cells_[node].value + 1) {
        if (names[number(node)].node != empty_set)
            names[number(node)].node = static_cast<Node>(std::exchange(size, size + cells_[node].value + 1));
    }
    const auto rename = [&](Node& node) { return node == empty_set || (node = names[number(node)].node) != empty_set; };
    for (Memo& memo : std::span(cache_.data(), cache_.size())) {
        if (!rename(memo.call.a) || !rename(memo.call.b) || !rename(memo.result)) memo = {};
    }
    for (Node* root : roots) rename(*root);
    for (Node node = 2; node < used_; node += cells_[node].value + 1) {
        for (Edge& edge : std::span(&cells_[node + 1], cells_[node].value)) rename(edge.child);
    }
    nodes_ = 2;
    for (Node node = 2; node < used_;) {
        const std::span<const Edge> whole(&cells_[node], cells_[node].value + 1);
        if (const Node to = names[number(node)].node; to != empty_set) {
            std::memmove(&cells_[to], whole.data(), whole.size_bytes());
            cells_[to].child = nodes_++;
        }
        node += static_cast<Node>(whole.size());
    }
    used_ = size;
    std::ranges::fill(names, Slot{});
    for (Node node = 2; node < used_; node += cells_[node].value + 1)
        insert(table_, {hash_of({&cells_[node + 1], cells_[node].value}), node});
    for (Memo& memo : std::span(cache_.data(), cache_.size())) {
        if (const Memo moved = std::exchange(memo, {}); moved.call.a != empty_set) cache_[slot_of(moved.call)] = moved;
    }
}

std::vector<std::vector<Node>> Forest::layers(Level top, Node root) const {
    std::vector<std::vector<Node>> found(top + 1);
    if (root != empty_set) found.back().push_back(root);
    std::vector<bool> seen(nodes_);
    for (Level level = top; level > 0; --level) {
        for (const Node node : found[level]) {
            budget_.spend(edges(node).size());
            for (const Edge edge : edges(node)) {
                if (!seen[number(edge.child)]) found[level - 1].push_back(edge.child);
                seen[number(edge.child)] = true;
            }
        }
    }
    return found;
}

void Forest::with_deep_stack(const std::function<void()>& job) const {
    // This is ample even for a build with sanitizers, and only the pages that are used take memory.
    constexpr std::size_t bytes_per_level = 4096;
    constexpr std::size_t room_on_any_stack = 1U << 20U;
    const std::size_t bytes = height() * bytes_per_level;
    bytes <= room_on_any_stack ? job() : run_with_stack(bytes + 8 * room_on_any_stack, job);
}

}  // namespace pnsim::statespace::symbolic
