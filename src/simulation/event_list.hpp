// The future-event list: for each transition, when it is next due.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>
#include <vector>

#include "simulation/plan.hpp"

namespace pnsim::simulation {

/// The enabled immediate transitions: a bit each, under a summary bit for each word.
class ReadySet {
public:
    ReadySet() = default;
    explicit ReadySet(Rank size) : words_(size / 64 + 1), summary_(size / 4096 + 1) {}

    [[nodiscard]] bool empty() const { return count_ == 0; }
    [[nodiscard]] bool has_several() const { return count_ > 1; }
    [[nodiscard]] bool contains(Rank rank) const { return ((words_[rank / 64] >> (rank % 64)) & 1U) != 0; }

    void set(Rank rank, bool ready) {
        std::uint64_t& word = words_[rank / 64];
        count_ += static_cast<Rank>(ready) - static_cast<Rank>(contains(rank));
        assign(word, rank % 64, ready);
        assign(summary_[rank / 4096], rank / 64 % 64, word != 0);
    }

    /// It must not be empty.
    [[nodiscard]] Rank first() const {
        return words_[0] != 0 ? static_cast<Rank>(std::countr_zero(words_[0])) : after(63);
    }

    /// `none` if there is no more.
    [[nodiscard]] Rank after(Rank rank) const {
        if (const std::uint64_t rest = words_[rank / 64] >> (rank % 64) >> 1U) return rank + 1 + lowest(rest);
        const Rank from = rank / 64 + 1;
        for (Rank group = from / 64; group < summary_.size(); ++group) {
            const std::uint64_t rest =
                group == from / 64 ? summary_[group] >> (from % 64) << (from % 64) : summary_[group];
            if (rest == 0) continue;
            const Rank word = group * 64 + lowest(rest);
            return word * 64 + lowest(words_[word]);
        }
        return none;
    }

private:
    static Rank lowest(std::uint64_t bits) { return static_cast<Rank>(std::countr_zero(bits)); }

    static void assign(std::uint64_t& word, Rank bit, bool value) {
        word = (word & ~(std::uint64_t{1} << bit)) | (static_cast<std::uint64_t>(value) << bit);
    }

    std::vector<std::uint64_t> words_;
    std::vector<std::uint64_t> summary_;
    Rank count_ = 0;
};

/// A tournament tree over keys that hold a time above a rank, so that one comparison orders by both. A dense plan
/// uses the leaves alone, and keeps its immediate transitions there as clocks without delay.
template <class Time>
class EventList {
public:
    static constexpr Time never = ((Time{1} << (8 * sizeof(Time) - 2)) - 1) * 2 + 1;

    EventList() = default;
    explicit EventList(const Plan& plan)
        : narrow_bits_(plan.rank_bits()), dense_(plan.dense.transitions > 0), first_(dense_ ? 0 : plan.first_timed) {
        width_ = std::bit_ceil(std::max<Rank>(plan.transitions - first_, 2));
        keys_.assign(2 * std::size_t{width_}, never);
    }

    void clear() { std::ranges::fill(keys_, never); }

    [[nodiscard]] Time key(Time due, Rank rank) const { return due << bits() | static_cast<Time>(rank); }
    /// The greatest key that is due at `time`.
    [[nodiscard]] Time last_key(Time time) const { return key(time + 1, 0) - 1; }
    [[nodiscard]] Time due_of(Time key) const { return key >> bits(); }
    [[nodiscard]] Rank rank_of(Time key) const { return static_cast<Rank>(key & ((Time{1} << bits()) - 1)); }

    [[nodiscard]] Time leaf(Rank rank) const { return keys_[width_ + rank - first_]; }
    [[nodiscard]] Time* leaves() { return keys_.data() + width_; }

    /// Of a tree.
    [[nodiscard]] Time top() const { return keys_[1]; }

    [[nodiscard]] Time earliest() const {
        return dense_ ? *std::min_element(keys_.begin() + width_, keys_.end()) : top();
    }

    /// Of a tree. It always climbs to the root, which costs less than a branch that cannot be predicted.
    void set(Rank rank, Time key) {
        Time* keys = keys_.data();
        std::size_t node = width_ + rank - first_;
        keys[node] = key;
        do {
            key = std::min(key, keys[node ^ 1U]);
            node /= 2;
            keys[node] = key;
        } while (node > 1);
    }

    /// Of a tree, for a key that is earlier than the one it replaces. No level waits for the one below.
    void bring_forward(Rank rank, Time key) {
        Time* keys = keys_.data();
        for (std::size_t node = width_ + rank - first_; node > 0; node /= 2) keys[node] = std::min(keys[node], key);
    }

    /// Of a tree: the earliest in the branch at that depth which holds `rank`, or `rank` if none there is due.
    [[nodiscard]] Rank contender(Rank rank, unsigned depth) const {
        const Time key = keys_[(width_ + rank - first_) >> (static_cast<unsigned>(std::countr_zero(width_)) - depth)];
        return key == never ? rank : rank_of(key);
    }

    /// Of a tree.
    [[nodiscard]] const Time* node_above(Rank rank, unsigned levels) const {
        return &keys_[(width_ + rank - first_) >> levels];
    }

    /// The next rank whose key is at most `bound`; `none` if there is none.
    [[nodiscard]] Rank after(Rank rank, Time bound) const {
        std::size_t node = width_ + rank - first_;
        if (dense_) {
            while (++node < keys_.size() && keys_[node] > bound) {
            }
            return node < keys_.size() ? static_cast<Rank>(node - width_) : none;
        }
        while (node > 1 && (node % 2 == 1 || keys_[node + 1] > bound)) node /= 2;
        if (node == 1) return none;
        for (++node; node < width_;) node = 2 * node + (keys_[2 * node] > bound ? 1 : 0);
        return rank_of(keys_[node]);
    }

    void shift(Time earlier) {
        for (Time& key : keys_) {
            if (key != never) key -= earlier << bits();
        }
    }

private:
    [[nodiscard]] unsigned bits() const { return sizeof(Time) > sizeof(NarrowTicks) ? 32 : narrow_bits_; }

    std::vector<Time> keys_;
    unsigned narrow_bits_ = 0;
    bool dense_ = false;
    Rank first_ = 0;
    Rank width_ = 0;
};

}  // namespace pnsim::simulation
