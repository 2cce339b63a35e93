// The set of visited states: packed markings, numbered in the order in which they were added.
#pragma once

#include <cstdint>

#include "statespace/explicit/packing.hpp"
#include "statespace/logic/state_space.hpp"
#include "support/paged_array.hpp"
#include "support/thread_pool.hpp"

namespace pnsim::statespace {

/// A hash set with open addressing and linear probing. The keys lie in one array, which is also the queue of the
/// breadth-first search. A slot has four bytes: a state's number plus one, and as many bits of its hash as fit above
/// that. The template parameter `Words` is the length of a key, or 0 if that is known only at run time.
class StateSet {
public:
    static constexpr std::size_t most_states = 2'000'000'000;

    explicit StateSet(std::size_t words) : words_(words), slots_(mask_ + std::size_t{1}) {}

    [[nodiscard]] std::size_t size() const { return size_; }
    template <std::size_t Words = 0>
    [[nodiscard]] std::size_t words() const {
        return Words > 0 ? Words : words_;
    }
    template <std::size_t Words = 0>
    [[nodiscard]] const Word* key(std::size_t state) const {
        return keys_.data() + state * words<Words>();
    }

    template <std::size_t Words>
    [[nodiscard]] Word hash(const Word* key) const {
        Word mixed = 0;
        for (std::size_t i = 0; i < words<Words>(); ++i) {
            const __uint128_t product = __uint128_t{mixed ^ key[i] ^ 0xa0761d6478bd642fU} * 0x9e3779b97f4a7c15U;
            mixed = static_cast<Word>(product) ^ static_cast<Word>(product >> 64U);
        }
        mixed *= 0xe7037ed1a0b428dbU;
        return mixed ^ (mixed >> 32U);
    }

    template <std::size_t Words>
    [[nodiscard]] bool same(const Word* a, const Word* b) const {
        Word difference = 0;
        for (std::size_t i = 0; i < words<Words>(); ++i) difference |= a[i] ^ b[i];
        return difference == 0;
    }

    void prefetch(Word hash) const { __builtin_prefetch(slots_.data() + (hash & mask_)); }

    /// Returns the first state whose slot matches the hash, or none, without comparing keys. It is nearly always right.
    [[nodiscard]] StateId guess(Word hash) const {
        return (slots_[probe(hash, [](StateId) { return true; })] & mask_) - 1;
    }

    template <std::size_t Words>
    [[nodiscard]] StateId find(const Word* sought, Word hash) const {
        return (slots_[slot_of<Words>(sought, hash)] & mask_) - 1;
    }

    /// Returns the key's number, which is size() - 1 if it is new. Returns none for a new key if the set has `limit`
    /// keys already. The caller must have made room with `reserve`.
    template <std::size_t Words>
    StateId add(const Word* added, Word hash, std::size_t limit) {
        std::uint32_t& slot = slots_[slot_of<Words>(added, hash)];
        if (slot != 0) return (slot & mask_) - 1;
        if (size_ >= limit) return none;
        std::copy_n(added, words<Words>(), keys_.data() + size_ * words<Words>());
        slot = tag_of(hash) | static_cast<std::uint32_t>(++size_);
        return static_cast<StateId>(size_ - 1);
    }

    [[nodiscard]] std::size_t bytes_for(std::size_t states) const {
        return states * words_ * sizeof(Word) + slots_for(states) * sizeof(std::uint32_t);
    }
    void reserve(std::size_t states, ThreadPool& pool);
    void repack(const Packing& from, const Packing& to, ThreadPool& pool);
    /// Frees the table, after which only the keys can be read.
    void seal() { slots_ = {}; }

private:
    [[nodiscard]] std::uint32_t tag_of(Word hash) const { return static_cast<std::uint32_t>(hash >> 32U) & ~mask_; }

    template <class Accept>
    [[nodiscard]] std::size_t probe(Word hash, const Accept& accept) const {
        const std::uint32_t tag = tag_of(hash);
        for (std::size_t at = hash & mask_;; at = (at + 1) & mask_) {
            const std::uint32_t slot = slots_[at];
            if (slot == 0 || ((slot ^ tag) <= mask_ && accept((slot & mask_) - 1))) return at;
        }
    }

    template <std::size_t Words>
    [[nodiscard]] std::size_t slot_of(const Word* sought, Word hash) const {
        return probe(hash, [&](StateId state) { return same<Words>(key<Words>(state), sought); });
    }

    [[nodiscard]] std::size_t slots_for(std::size_t states) const;
    void rebuild(std::size_t slots, ThreadPool& pool);

    std::size_t words_;
    std::size_t size_ = 0;
    std::uint32_t mask_ = 1023;
    PagedArray<Word> keys_;
    PagedArray<std::uint32_t> slots_;
};

}  // namespace pnsim::statespace
