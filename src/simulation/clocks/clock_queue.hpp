// A priority queue for the many clocks of one transition.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "simulation/engine/engine_tables.hpp"
#include "simulation/fast/fetch.hpp"

namespace pnsim::simulation {

/// The running clocks of one transition, ordered by due time and then by when they started.
///
/// Those due before `frontier_` are in a binary heap. When there are many, the rest lie unsorted in the buckets of a
/// timing wheel, which feeds the heap a few at a time. So a clock costs as much among ten thousand as among fifty. If
/// the width of the buckets fits the times badly, the wheel is rebuilt, and at worst the heap does all the work.
template <class Time, class Payload>
class ClockQueue {
public:
    using Handle = std::uint32_t;

    [[nodiscard]] bool empty() const { return live_ == 0; }
    [[nodiscard]] Time due() const { return heap_.front().due; }
    [[nodiscard]] const Payload& front() const { return nodes_[heap_.front().node].payload; }

    /// Prefetches the first clocks, which in a short queue are all of them.
    void fetch_first_clocks() const {
        fetch(heap_.data(), 2);
        fetch(nodes_.data(), 2);
    }

    Handle push(Time due, const Payload& payload) {
        Handle node = free_;
        if (node == none) {
            node = static_cast<Handle>(nodes_.size());
            nodes_.emplace_back();
        } else {
            free_ = nodes_[node].next;
        }
        nodes_[node] = {due, serial_++, none, true, payload};
        tied_ += static_cast<std::uint32_t>(due == tied_due_);
        insert(node);
        if (++live_ > rebuild_above_) [[unlikely]]
            rebuild();
        return node;
    }

    void pop() {
        const Handle node = heap_.front().node;
        mark_dead(node);
        drop_front();
        credit_ += credit_per_clock;
        settle();
    }

    /// Deletes a clock lazily: its node stays where it is until the queue comes across it.
    void cancel(Handle node) {
        mark_dead(node);
        if (++cancelled_ > live_ + max_without_wheel) return rebuild();
        credit_ += credit_per_clock;
        settle();
    }

    /// Returns how many clocks are due at the same time as the first.
    [[nodiscard]] std::uint32_t count_due() {
        if (tied_due_ != due()) {
            tied_due_ = due();
            tied_ = static_cast<std::uint32_t>(std::ranges::count_if(
                heap_, [&](const Entry& e) { return e.due == tied_due_ && nodes_[e.node].live; }));
        }
        return tied_;
    }

    /// Makes every time earlier, and lets `adjust` change every payload.
    template <class Adjust>
    void shift(Time earlier, const Adjust& adjust) {
        for (Node& node : nodes_) {
            if (!node.live) continue;
            node.due -= earlier;
            adjust(node.payload);
        }
        tied_due_ = -1;
        rebuild();
    }

    void clear() {
        nodes_.clear();
        live_ = 0;
        tied_due_ = -1;
        rebuild();
    }

private:
    static constexpr std::uint32_t max_without_wheel = 48;
    static constexpr std::int64_t credit_per_clock = 6;
    static constexpr Time beyond_all = Time{1} << (8 * sizeof(Time) - 2);

    /// A clock. `next` chains it into a bucket of the wheel, or into the free list.
    struct Node {
        Time due = 0;
        std::uint32_t serial = 0;
        Handle next = none;
        bool live = false;
        Payload payload{};
    };

    /// An element of the heap.
    struct Entry {
        Time due;
        std::uint32_t serial;
        Handle node;
    };

    static bool before(const Entry& a, const Entry& b) {
        if (a.due == b.due) [[unlikely]]
            return static_cast<std::int32_t>(a.serial - b.serial) < 0;
        return a.due < b.due;
    }

    void mark_dead(Handle node) {
        nodes_[node].live = false;
        tied_ -= static_cast<std::uint32_t>(nodes_[node].due == tied_due_);
        --live_;
    }

    Handle& bucket(Time due) { return wheel_[static_cast<std::size_t>(due >> width_bits_) & (wheel_.size() - 1)]; }

    void insert(Handle node) {
        const Time due = nodes_[node].due;
        if (due < frontier_) {
            heap_.emplace_back();
            sift_up(heap_.size() - 1, {due, nodes_[node].serial, node});
        } else {
            nodes_[node].next = std::exchange(bucket(due), node);
        }
    }

    void sift_up(std::size_t hole, Entry entry) {
        for (; hole > 0 && before(entry, heap_[(hole - 1) / 2]); hole = (hole - 1) / 2)
            heap_[hole] = heap_[(hole - 1) / 2];
        heap_[hole] = entry;
    }

    /// Removes the root as bottom-up heapsort does: the hole sinks to a leaf, where the last entry nearly always
    /// belongs.
    void drop_front() {
        const Handle node = heap_.front().node;
        nodes_[node].next = std::exchange(free_, node);
        const std::size_t last = heap_.size() - 1;
        std::size_t hole = 0;
        for (std::size_t child = 1; child < last; child = 2 * hole + 1) {
            child += static_cast<std::size_t>(before(heap_[child + 1], heap_[child]));
            heap_[hole] = heap_[child];
            hole = child;
        }
        if (hole != last) sift_up(hole, heap_[last]);
        heap_.pop_back();
    }

    /// Brings a live clock to the front of the heap.
    void settle() {
        while (live_ > 0) {
            if (heap_.empty()) {
                turn_wheel();
            } else if (cancelled_ > 0 && !nodes_[heap_.front().node].live) {
                --cancelled_;
                drop_front();
            } else {
                return;
            }
        }
        if (cancelled_ > 0 || !wheel_.empty()) rebuild();
    }

    void turn_wheel() {
        Handle node = std::exchange(bucket(frontier_), none);
        frontier_ += Time{1} << width_bits_;
        for (--credit_; node != none; --credit_) {
            const Handle next = nodes_[node].next;
            insert(node);  // Clocks of a later lap go back into the wheel.
            node = next;
        }
        if (heap_.size() > max_without_wheel) credit_ -= 2 * credit_per_clock * std::ssize(heap_);
        credit_ = std::min(credit_, max_credit());
        if (credit_ < 0) rebuild();
    }

    [[nodiscard]] std::int64_t max_credit() const { return 2 * credit_per_clock * std::ssize(nodes_) + 64; }

    /// Drops the cancelled clocks and, if many are left, sizes the buckets by the mean gap within the earliest quarter.
    [[gnu::noinline]] void rebuild() {
        std::vector<Time> dues;
        if (live_ > max_without_wheel) {
            for (const Node& node : nodes_) {
                if (node.live) dues.push_back(node.due);
            }
        }
        heap_.clear();
        wheel_.clear();
        frontier_ = beyond_all;
        if (!dues.empty()) {
            const auto quartile = dues.begin() + std::ssize(dues) / 4;
            std::ranges::nth_element(dues, quartile);
            const Time earliest = *std::min_element(dues.begin(), quartile);
            const Time gap = (*quartile - earliest) / static_cast<Time>(dues.size() / 4);
            for (width_bits_ = 0; Time{1} << width_bits_ <= gap;) ++width_bits_;
            wheel_.assign(4 * std::bit_ceil(dues.size()), none);
            frontier_ = ((earliest >> width_bits_) + 1) << width_bits_;
        }
        while (!nodes_.empty() && !nodes_.back().live) nodes_.pop_back();
        free_ = none;
        for (auto node = static_cast<Handle>(nodes_.size()); node-- > 0;) {
            if (nodes_[node].live) {
                insert(node);
            } else {
                nodes_[node].next = std::exchange(free_, node);
            }
        }
        cancelled_ = 0;
        rebuild_above_ = std::max(2 * live_, max_without_wheel);
        credit_ = max_credit();
    }

    std::vector<Node> nodes_;
    std::vector<Entry> heap_;
    std::vector<Handle> wheel_;
    Time frontier_ = beyond_all;
    Time tied_due_ = -1;
    std::int64_t credit_ = 0;  ///< How much more work the wheel may waste before it is rebuilt.
    unsigned width_bits_ = 0;
    Handle free_ = none;
    std::uint32_t serial_ = 0;
    std::uint32_t live_ = 0;
    std::uint32_t cancelled_ = 0;
    std::uint32_t tied_ = 0;
    std::uint32_t rebuild_above_ = max_without_wheel;
};

}  // namespace pnsim::simulation
