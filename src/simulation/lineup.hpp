#pragma once

#include <cstdint>
#include <utility>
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

    Lineup(Order order, std::size_t claimants)
        : order_(order), width_(static_cast<std::uint32_t>(claimants + 1)), lists_(width_) {}

    void reset(const Random& random);

    Slot add(const Token& token);
    /// Calls `rob(list, clock)` for each claim on it, which has then been struck out.
    template <class Rob>
    void remove(Slot slot, const Rob& rob) {
        for (std::uint32_t list = 0; list < width_; ++list) {
            const ClockId claimant = std::exchange(seat(list, slot).claimant, none);
            if (claimant == none) {
                unlink(list, slot);
            } else {
                rob(list, claimant);
            }
        }
        entries_.give_back(slot);
    }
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
    [[gnu::noinline]] void release(std::uint32_t list, Slot slot);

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

    [[nodiscard]] const Seat& seat(std::uint32_t list, Slot slot) const {
        return seats_[std::size_t{slot} * width_ + list];
    }
    Seat& seat(std::uint32_t list, Slot slot) { return seats_[std::size_t{slot} * width_ + list]; }
    void link(std::uint32_t list, Slot slot, Slot successor);
    void unlink(std::uint32_t list, Slot slot);
    [[gnu::noinline]] void shuffle_in(std::uint32_t list, Slot slot);

    Order order_;
    std::uint32_t width_;  ///< the number of lists
    std::vector<List> lists_;
    Pool<Entry> entries_;
    std::vector<Seat> seats_;
    std::uint64_t serial_ = 0;
    Random random_;
};

}  // namespace pnsim::simulation
