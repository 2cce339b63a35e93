// The storage of a place whose tokens can be claimed, or leave in another order than FIFO.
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

/// The tokens of a place, in the order in which they leave. List 0 holds them all. Each transition that claims has a
/// further list of the tokens that none of its clocks has claimed, so finding the next one takes constant time.
class TokenQueue {
public:
    static constexpr std::uint32_t all_tokens = 0;

    TokenQueue(Order order, std::size_t claimants)
        : order_(order), width_(static_cast<std::uint32_t>(claimants + 1)), lists_(width_) {}

    void reset(const Random& random);

    TokenHandle add(const Token& token);
    /// Removes a token, and calls `lose_claim(list, clock)` for each claim that was on it.
    template <class LoseClaim>
    void remove(TokenHandle handle, const LoseClaim& lose_claim) {
        for (std::uint32_t list = 0; list < width_; ++list) {
            const ClockId claimant = std::exchange(membership(list, handle).claimant, none);
            if (claimant == none) {
                erase(list, handle);
            } else {
                lose_claim(list, claimant);
            }
        }
        entries_.give_back(handle);
    }
    Token& operator[](TokenHandle handle) { return entries_[handle].token; }

    /// These two walk along a list, and return `none` at its end.
    [[nodiscard]] TokenHandle first(std::uint32_t list) const {
        const List& held = lists_[list];
        if (order_ != Order::random) return held.ordered.first;
        return held.shuffled.empty() ? none : held.shuffled.back();
    }
    [[nodiscard]] TokenHandle next(std::uint32_t list, TokenHandle handle) const {
        if (order_ != Order::random) return membership(list, handle).next;
        const std::uint32_t index = membership(list, handle).previous;
        return index == 0 ? none : lists_[list].shuffled[index - 1];
    }

    [[nodiscard]] ClockId claimant(std::uint32_t list, TokenHandle handle) const {
        return membership(list, handle).claimant;
    }
    void claim(std::uint32_t list, TokenHandle handle, ClockId clock);
    [[gnu::noinline]] void release(std::uint32_t list, TokenHandle handle);

    void rebase(double stamp);

private:
    /// A token, and its number in the order of arrival.
    struct Entry {
        Token token;
        std::uint64_t serial = 0;
    };

    /// The state of one token in one list. Under random order, `previous` is its index in `shuffled`.
    struct Membership : ListLinks {
        ClockId claimant = none;
    };

    /// A list uses `shuffled` under random order. That is always a uniformly random permutation, so one can look at the
    /// next token before taking it.
    struct List {
        IndexList ordered;
        std::vector<TokenHandle> shuffled;
    };

    [[nodiscard]] const Membership& membership(std::uint32_t list, TokenHandle handle) const {
        return memberships_[std::size_t{handle} * width_ + list];
    }
    Membership& membership(std::uint32_t list, TokenHandle handle) {
        return memberships_[std::size_t{handle} * width_ + list];
    }
    void insert(std::uint32_t list, TokenHandle handle, TokenHandle successor);
    void erase(std::uint32_t list, TokenHandle handle);
    [[gnu::noinline]] void shuffle_in(std::uint32_t list, TokenHandle handle);

    Order order_;
    std::uint32_t width_;  ///< The number of lists.
    std::vector<List> lists_;
    Pool<Entry> entries_;
    std::vector<Membership> memberships_;
    std::uint64_t serial_ = 0;
    Random random_;
};

}  // namespace pnsim::simulation
