#pragma once

#include <bit>
#include <cstdint>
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

}  // namespace pnsim::simulation
