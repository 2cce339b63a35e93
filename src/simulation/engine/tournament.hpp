// The tournament tree, which is the priority queue behind the future-event list.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <span>

#include "simulation/fast/huge_pages.hpp"

namespace pnsim::simulation {

/// A complete binary tree in which each node holds the least key below it. Node 1 is the root, the children of node n
/// are 2n and 2n + 1, and leaf i is node width() + i.
template <class Key, std::size_t Width = std::dynamic_extent>
class Tournament {
public:
    Tournament() = default;
    Tournament(std::size_t leaves, Key key)
        : width_(std::bit_ceil(std::max<std::size_t>(leaves, 2))), keys_(2 * width_, key) {}

    [[nodiscard]] std::size_t width() const { return Width == std::dynamic_extent ? width_ : Width; }
    [[nodiscard]] Key top() const { return keys_[1]; }
    [[nodiscard]] Key node(std::size_t index) const { return keys_[index]; }
    [[nodiscard]] Key leaf(std::size_t index) const { return keys_[width_ + index]; }
    [[nodiscard]] std::span<Key> nodes() { return keys_; }
    [[nodiscard]] std::span<const Key> nodes() const { return keys_; }
    /// After the leaves are changed, the nodes above them are stale until `replay` is called.
    [[nodiscard]] std::span<Key> leaves() { return nodes().subspan(width_); }

    void replay() {
        for (std::size_t node = width_; --node > 0;) keys_[node] = std::min(keys_[2 * node], keys_[2 * node + 1]);
    }

    /// Replaces a leaf's key. It always climbs to the root, which costs less than a branch that cannot be predicted.
    void set(std::size_t leaf, Key key) {
        Key* keys = keys_.data();
        std::size_t node = width() + leaf;
        keys[node] = key;
        // Counting the levels lets the compiler unroll a tree of fixed width.
        for (std::size_t level = Width; (Width == std::dynamic_extent ? node : level) > 1; level /= 2) {
            key = std::min(key, keys[node ^= 1U]);
            node /= 2;
            keys[node] = key;
        }
    }

    /// Replaces a leaf's key by a lesser one. The levels do not depend on each other, so the processor overlaps them.
    void bring_forward(std::size_t leaf, Key key) {
        Key* keys = keys_.data();
        for (std::size_t node = width() + leaf; node > 0; node /= 2) keys[node] = std::min(keys[node], key);
    }

    /// Does the same, but stops early. It suits a deep tree in which a key seldom wins more than a few levels.
    void bring_forward_a_little(std::size_t leaf, Key key) {
        constexpr int sure_levels = 5;
        Key* keys = keys_.data();
        std::size_t node = width() + leaf;
        for (int level = 0; level < sure_levels; ++level, node /= 2) keys[node] = std::min(keys[node], key);
        for (; node > 0 && key < keys[node]; node /= 2) keys[node] = key;
    }

private:
    std::size_t width_ = 0;
    Table<Key> keys_;
};

}  // namespace pnsim::simulation
