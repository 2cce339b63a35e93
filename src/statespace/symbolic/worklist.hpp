// The values of a node whose children have grown since their firings were last followed.
#pragma once

#include <bit>

#include "statespace/symbolic/forest.hpp"

namespace pnsim::statespace::symbolic {

/// Hands out its values in sweeps, upwards and downwards in turn. Firings mostly lead to a neighbouring value, so one
/// sweep carries a change through all the values, where a queue would make a new node for each partial result.
class Worklist {
public:
    void grow_to(Value values) { words_.resize(values / 64 + 1); }
    void add(Value value) {
        std::uint64_t& word = words_[value / 64];
        size_ += ~word >> (value % 64) & 1U;
        word |= std::uint64_t{1} << (value % 64);
    }
    /// `values` must include all that it holds.
    void clear(std::span<const Value> values) {
        for (std::size_t i = 0; i < values.size() && size_ > 0; ++i) words_[values[i] / 64] = 0;
        size_ = at_ = 0;
        is_rising_ = true;
        is_in_hand_ = false;
    }

    /// Takes out and visits values until none is left. If a visit throws, the next call begins with that value.
    template <class Visit>
    void drain(const Visit& visit) {  // NOLINT(misc-no-recursion): as its callers.
        while (is_in_hand_ || size_ > 0) {
            if (!is_in_hand_) take_next();
            is_in_hand_ = true;
            visit(at_);
            is_in_hand_ = false;
        }
    }

private:
    void take_next() {
        if (!move_on()) {
            is_rising_ = !is_rising_;
            move_on();
        }
        words_[at_ / 64] &= ~(std::uint64_t{1} << (at_ % 64));
        --size_;
    }

    /// Goes to the nearest value in the direction of the sweep, which may be the present one. False if there is none.
    bool move_on() {
        std::uint32_t index = at_ / 64;
        std::uint64_t word = words_[index] & (is_rising_ ? UINT64_MAX << (at_ % 64) : UINT64_MAX >> (63 - at_ % 64));
        while (word == 0) {
            if (is_rising_ ? index + 1 == words_.size() : index == 0) return false;
            index = is_rising_ ? index + 1 : index - 1;
            word = words_[index];
        }
        at_ = index * 64 + static_cast<Value>(is_rising_ ? std::countr_zero(word) : 63 - std::countl_zero(word));
        return true;
    }

    std::vector<std::uint64_t> words_;
    std::uint64_t size_ = 0;
    Value at_ = 0;
    bool is_rising_ = true;
    bool is_in_hand_ = false;
};

}  // namespace pnsim::statespace::symbolic
