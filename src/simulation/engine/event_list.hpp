// The future-event list, which holds the time at which each transition is next due.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>

#include "simulation/engine/engine_tables.hpp"
#include "simulation/engine/tournament.hpp"

namespace pnsim::simulation {

/// A tournament tree with a leaf for each timed transition. A key has the time in its high bits and the slot in its low
/// bits, so one comparison orders by both. A dense net uses only the leaves, and has its immediate transitions there
/// too, as clocks without delay.
template <class Time>
class EventList {
public:
    /// The key of a transition that is not due at any time.
    static constexpr Time never = ((Time{1} << (8 * sizeof(Time) - 2)) - 1) * 2 + 1;

    EventList() = default;
    explicit EventList(const EngineTables& tables)
        : slot_bits_(tables.slot_bits()),
          dense_(tables.dense.transitions > 0),
          first_(dense_ ? 0 : tables.first_timed),
          tree_(tables.transitions - first_, never) {}

    void clear() { std::ranges::fill(tree_.nodes(), never); }

    [[nodiscard]] Time key(Time due, TransitionSlot slot) const { return due << bits() | static_cast<Time>(slot); }
    /// The greatest key that is due at `time`.
    [[nodiscard]] Time last_key(Time time) const { return key(time + 1, 0) - 1; }
    [[nodiscard]] Time due_of(Time key) const { return key >> bits(); }
    [[nodiscard]] TransitionSlot slot_of(Time key) const {
        return static_cast<TransitionSlot>(key & ((Time{1} << bits()) - 1));
    }

    [[nodiscard]] Time leaf(TransitionSlot slot) const { return tree_.leaf(slot - first_); }
    [[nodiscard]] Time* leaves() { return tree_.leaves().data(); }

    [[nodiscard]] Time earliest() const {
        return dense_ ? std::ranges::min(tree_.nodes().subspan(tree_.width())) : top();
    }

    /// Returns the next slot whose key is at most `bound`, or `none` if there is none.
    [[nodiscard]] TransitionSlot after(TransitionSlot slot, Time bound) const {
        const std::size_t width = tree_.width();
        std::size_t node = width + slot - first_;
        if (dense_) {
            ++node;
            while (node < 2 * width && tree_.node(node) > bound) ++node;
            return node < 2 * width ? static_cast<TransitionSlot>(node - width) : none;
        }
        while (node > 1 && (node % 2 == 1 || tree_.node(node + 1) > bound)) node /= 2;
        if (node == 1) return none;
        for (++node; node < width;) node = 2 * node + (tree_.node(2 * node) > bound ? 1 : 0);
        return slot_of(tree_.node(node));
    }

    /// Makes every time earlier by that much, when the origin moves.
    void shift(Time earlier) {
        for (Time& key : tree_.nodes()) {
            if (key != never) key -= earlier << bits();
        }
    }

    // The functions below need the inner nodes of the tree, so a dense net must not use them.

    [[nodiscard]] Time top() const { return tree_.top(); }
    void set(TransitionSlot slot, Time key) { tree_.set(slot - first_, key); }
    /// Does the same as `set`, for a key that is earlier than the one it replaces.
    void bring_forward(TransitionSlot slot, Time key) { tree_.bring_forward(slot - first_, key); }

    /// Returns which of the 2^depth subtrees at that depth holds the slot.
    [[nodiscard]] std::size_t branch_of(TransitionSlot slot, unsigned depth) const {
        return (slot - first_) >> (static_cast<unsigned>(std::countr_zero(tree_.width())) - depth);
    }

    /// The earliest key in a branch.
    [[nodiscard]] Time winner(std::size_t branch, unsigned depth) const {
        return tree_.node((std::size_t{1} << depth) + branch);
    }

    [[nodiscard]] const Time* node_above(TransitionSlot slot, unsigned levels) const {
        return &tree_.nodes()[(tree_.width() + slot - first_) >> levels];
    }

private:
    [[nodiscard]] unsigned bits() const { return sizeof(Time) > sizeof(Ticks64) ? 32 : slot_bits_; }

    unsigned slot_bits_ = 0;
    bool dense_ = false;
    TransitionSlot first_ = 0;
    Tournament<Time> tree_;
};

}  // namespace pnsim::simulation
