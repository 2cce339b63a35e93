#pragma once

#include <cstdint>
#include <vector>

#include "simulation/board.hpp"
#include "simulation/chain.hpp"
#include "simulation/random.hpp"

namespace pnsim::simulation {

using Slot = std::uint32_t;
using ClockId = std::uint32_t;

/// The tokens of a place in the order in which they leave. List 0 holds them all. Each transition that claims has a
/// list of those that none of its clocks has claimed, so that finding the next costs the same in any queue.
class Lineup {
public:
    static constexpr std::uint32_t everyone = 0;

    Lineup(Order order, std::size_t claimants) : order_(order), lists_(claimants + 1) {}

    void reset(const Random& random);

    Slot add(const Token& token);
    void remove(Slot slot);
    Token& operator[](Slot slot) { return entries_[slot].token; }

    /// Both give `none` at the end.
    [[nodiscard]] Slot first(std::uint32_t list) const {
        const List& held = lists_[list];
        if (order_ != Order::random) return held.chain.first;
        return held.shuffled.empty() ? none : held.shuffled.back();
    }
    [[nodiscard]] Slot next(std::uint32_t list, Slot slot) const {
        if (order_ != Order::random) return seat(list, slot).next;
        const std::uint32_t index = seat(list, slot).previous;
        return index == 0 ? none : lists_[list].shuffled[index - 1];
    }

    [[nodiscard]] ClockId claimant(std::uint32_t list, Slot slot) const { return seat(list, slot).claimant; }
    void claim(std::uint32_t list, Slot slot, ClockId clock);
    void release(std::uint32_t list, Slot slot);

    void rebase(double stamp);

private:
    struct Entry {
        Token token;
        std::uint64_t serial = 0;
    };

    /// In random order, `previous` is the index in `shuffled`.
    struct Seat : ChainLinks {
        ClockId claimant = none;
    };

    /// `shuffled` is kept in a uniformly random order, so that one can look at the next token before taking it.
    struct List {
        Chain chain;
        std::vector<Slot> shuffled;
    };

    [[nodiscard]] const Seat& seat(std::uint32_t list, Slot slot) const { return seats_[slot * lists_.size() + list]; }
    Seat& seat(std::uint32_t list, Slot slot) { return seats_[slot * lists_.size() + list]; }
    void link(std::uint32_t list, Slot slot, Slot successor);
    void unlink(std::uint32_t list, Slot slot);

    Order order_;
    std::vector<List> lists_;
    Pool<Entry> entries_;
    std::vector<Seat> seats_;
    std::uint64_t serial_ = 0;
    Random random_;
};

}  // namespace pnsim::simulation
