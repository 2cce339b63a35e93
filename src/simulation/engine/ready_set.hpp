// The set of enabled immediate transitions.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "simulation/engine/engine_tables.hpp"

namespace pnsim::simulation {

/// A two-level bitset of slots. A summary bit for each word lets a search skip the empty words of a large net.
class ReadySet {
public:
    ReadySet() = default;
    explicit ReadySet(TransitionSlot size) : words_(size / 64 + 1), summary_(size / 4096 + 1) {}

    [[nodiscard]] bool empty() const { return count_ == 0; }
    [[nodiscard]] bool has_several() const { return count_ > 1; }
    [[nodiscard]] bool contains(TransitionSlot slot) const { return ((words_[slot / 64] >> (slot % 64)) & 1U) != 0; }

    void set(TransitionSlot slot, bool ready) {
        std::uint64_t& word = words_[slot / 64];
        count_ += static_cast<TransitionSlot>(ready) - static_cast<TransitionSlot>(contains(slot));
        assign(word, slot % 64, ready);
        assign(summary_[slot / 4096], slot / 64 % 64, word != 0);
    }

    /// Returns the lowest slot. The set must not be empty.
    [[nodiscard]] TransitionSlot first() const {
        return words_[0] != 0 ? static_cast<TransitionSlot>(std::countr_zero(words_[0])) : after(63);
    }

    /// Returns the next higher slot in the set, or `none` if there is none.
    [[nodiscard]] TransitionSlot after(TransitionSlot slot) const {
        if (const std::uint64_t rest = words_[slot / 64] >> (slot % 64) >> 1U) return slot + 1 + lowest(rest);
        const TransitionSlot from = slot / 64 + 1;
        for (TransitionSlot group = from / 64; group < summary_.size(); ++group) {
            const std::uint64_t rest =
                group == from / 64 ? summary_[group] >> (from % 64) << (from % 64) : summary_[group];
            if (rest == 0) continue;
            const TransitionSlot word = group * 64 + lowest(rest);
            return word * 64 + lowest(words_[word]);
        }
        return none;
    }

private:
    static TransitionSlot lowest(std::uint64_t bits) { return static_cast<TransitionSlot>(std::countr_zero(bits)); }

    static void assign(std::uint64_t& word, TransitionSlot bit, bool value) {
        word = (word & ~(std::uint64_t{1} << bit)) | (static_cast<std::uint64_t>(value) << bit);
    }

    std::vector<std::uint64_t> words_;
    std::vector<std::uint64_t> summary_;
    TransitionSlot count_ = 0;
};

}  // namespace pnsim::simulation
