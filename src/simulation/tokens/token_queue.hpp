#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "simulation/engine/simulation_state.hpp"
#include "simulation/random/random.hpp"
#include "simulation/tokens/index_list.hpp"

namespace pnsim::simulation {

using TokenHandle = std::uint32_t;
using ClockId = std::uint32_t;

/// The tokens of a place in the order in which they leave. List 0 holds them all. Each transition that claims has a
/// list of those that none of its clocks has claimed, so that finding the next costs the same in any queue.
class TokenQueue {
public:
    static constexpr std::uint32_t everyone = 0;

    TokenQueue(Order order, std::size_t claimants)
        : order_(order), width_(static_cast<std::uint32_t>(claimants + 1)), lists_(width_) {}

    void reset(const Random& random);

    TokenHandle add(const Token& token);
    /// Calls `lose_claim(list, clock)` for each claim on it, which has then been struck out.
    template <class Rob>
    void remove(TokenHandle handle, const Rob& lose_claim) {
        for (std::uint32_t list = 0; list < width_; ++list) {
            const ClockId claimant = std::exchange(seat(list, handle).claimant, none);
            if (claimant == none) {
                unlink(list, handle);
            } else {
                lose_claim(list, claimant);
            }
        }
        entries_.give_back(handle);
    }
    Token& operator[](TokenHandle handle) { return entries_[handle].token; }

    /// Both give `none` at the end.
    [[nodiscard]] TokenHandle first(std::uint32_t list) const {
        const List& held = lists_[list];
        if (order_ != Order::random) return held.chain.first;
        return held.shuffled.empty() ? none : held.shuffled.back();
    }
    [[nodiscard]] TokenHandle next(std::uint32_t list, TokenHandle handle) const {
        if (order_ != Order::random) return seat(list, handle).next;
        const std::uint32_t index = seat(list, handle).previous;
        return index == 0 ? none : lists_[list].shuffled[index - 1];
    }

    [[nodiscard]] ClockId claimant(std::uint32_t list, TokenHandle handle) const { return seat(list, handle).claimant; }
    void claim(std::uint32_t list, TokenHandle handle, ClockId clock);
    [[gnu::noinline]] void release(std::uint32_t list, TokenHandle handle);

    void rebase(double stamp);

private:
    struct Entry {
        Token token;
        std::uint64_t serial = 0;
    };

    /// In random order, `previous` is the index in `shuffled`.
    struct Seat : ListLinks {
        ClockId claimant = none;
    };

    /// `shuffled` is kept in a uniformly random order, so that one can look at the next token before taking it.
    struct List {
        IndexList chain;
        std::vector<TokenHandle> shuffled;
    };

    [[nodiscard]] const Seat& seat(std::uint32_t list, TokenHandle handle) const {
        return seats_[std::size_t{handle} * width_ + list];
    }
    Seat& seat(std::uint32_t list, TokenHandle handle) { return seats_[std::size_t{handle} * width_ + list]; }
    void effect(std::uint32_t list, TokenHandle handle, TokenHandle successor);
    void unlink(std::uint32_t list, TokenHandle handle);
    [[gnu::noinline]] void shuffle_in(std::uint32_t list, TokenHandle handle);

    Order order_;
    std::uint32_t width_;  ///< the number of lists
    std::vector<List> lists_;
    Pool<Entry> entries_;
    std::vector<Seat> seats_;
    std::uint64_t serial_ = 0;
    Random random_;
};

}  // namespace pnsim::simulation
