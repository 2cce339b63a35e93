// A hash table that numbers sequences of integers: the signatures of refinement, sets of states, and pairs.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <utility>

#include "support/paged_array.hpp"

namespace pnsim::automata {

using Numbers = std::span<const std::uint32_t>;

/// Numbers distinct sequences in the order in which they first come, and keeps them one after another in one array.
class Sequences {
public:
    static constexpr std::size_t any_width = 0;

    /// Sequences that all have one width need less memory.
    explicit Sequences(std::size_t width = any_width) : width_(width), slots_(64), ends_(1) {}

    [[nodiscard]] std::uint32_t size() const { return size_; }
    /// The items of all the sequences. Like the result of `[]`, they move when a sequence is added.
    [[nodiscard]] Numbers items() const { return {items_.data(), used_}; }
    [[nodiscard]] Numbers operator[](std::uint32_t number) const {
        if (width_ != any_width) return {items_.data() + number * width_, width_};
        return {items_.data() + ends_[number], items_.data() + ends_[number + 1]};
    }

    /// Returns the sequence's hash, and prefetches its slot. Hashing a batch before numbering it overlaps the misses.
    [[nodiscard]] std::uint32_t hash(Numbers sequence) const {
        std::uint64_t mixed = sequence.size() << 32U;
        for (const std::uint32_t item : sequence) mixed = (std::rotl(mixed, 29) ^ item) * 0x9e3779b97f4a7c15U;
        const auto folded = static_cast<std::uint32_t>(mixed >> 32U);
        __builtin_prefetch(&slots_[folded & (slots_.size() - 1)]);
        return folded;
    }

    /// The sequence's number. It is added if it is new.
    std::uint32_t number(Numbers sequence) { return number(sequence, hash(sequence)); }
    std::uint32_t number(Numbers sequence, std::uint32_t hash) {
        if (2 * std::size_t{size_} >= slots_.size()) grow();
        for (std::size_t at = hash;; ++at) {
            Slot& slot = slots_[at & (slots_.size() - 1)];
            if (slot.ordinal == 0) {
                append(sequence);
                slot = {hash, ++size_};
                return size_ - 1;
            }
            if (slot.hash == hash && are_equal(sequence, (*this)[slot.ordinal - 1])) return slot.ordinal - 1;
        }
    }

    /// Forgets all sequences, and keeps the memory for the next ones, unless it has room for far more than `expected`.
    void clear(std::size_t expected) {
        if (slots_.size() > 16 * expected + 64) *this = Sequences(width_);
        std::fill_n(slots_.data(), slots_.size(), Slot{});
        size_ = 0;
        used_ = 0;
    }

private:
    struct Slot {
        std::uint32_t hash;
        std::uint32_t ordinal;  ///< the number plus one, so that a slot of zeros is free
    };

    /// Most sequences are so short that a call of memcmp would take most of a look-up.
    static bool are_equal(Numbers one, Numbers other) {
        if (one.size() != other.size()) return false;
        std::uint32_t differences = 0;
        for (std::size_t i = 0; i < one.size(); ++i) differences |= one[i] ^ other[i];
        return differences == 0;
    }

    void append(Numbers sequence) {
        items_.grow_to(used_ + sequence.size());
        for (const std::uint32_t item : sequence) items_[used_++] = item;
        if (width_ != any_width) return;
        ends_.grow_to(std::size_t{size_} + 2);
        ends_[size_ + 1] = used_;
    }

    void grow() {
        const PagedArray<Slot> old = std::exchange(slots_, PagedArray<Slot>(4 * slots_.size()));
        for (const Slot slot : std::span(old.data(), old.size())) {
            if (slot.ordinal == 0) continue;
            std::size_t at = slot.hash;
            while (slots_[at & (slots_.size() - 1)].ordinal != 0) ++at;
            slots_[at & (slots_.size() - 1)] = slot;
        }
    }

    std::size_t width_;
    PagedArray<Slot> slots_;
    PagedArray<std::uint32_t> items_;
    PagedArray<std::size_t> ends_;  ///< in `items_`, after a first 0; only if the widths differ
    std::size_t used_ = 0;          ///< of `items_`
    std::uint32_t size_ = 0;
};

}  // namespace pnsim::automata
