// The storage of a place whose tokens can be claimed, or leave in another order than FIFO.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "simulation/engine/simulation_state.hpp"
#include "simulation/random/random.hpp"
#include "simulation/tokens/index_list.hpp"

namespace pnsim::simulation {

using TokenHandle = std::uint32_t;
using ClockId = std::uint32_t;

/// The tokens of a place, in the order in which they leave. List 0 holds them all. Each transition that claims has a
/// further list of the tokens that none of its clocks has claimed, so finding the next one takes constant time. Where
/// customers have records, a token joins only some lists, and a transition with `where` has one of those that it sees.
class TokenQueue {
public:
    static constexpr std::uint32_t all_tokens = 0;

    TokenQueue(const net::Place& place, std::size_t lists)
        : order_(place.has_keys() ? Discipline::keyed : static_cast<Discipline>(place.order)),
          width_(static_cast<std::uint32_t>(lists)),
          lists_(width_) {}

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

    /// These two do the same for a token that is in only some lists. The key matters only under `order by`.
    TokenHandle add(const Token& token, double key, std::uint32_t selection, std::span<const std::uint32_t> lists);
    template <class LoseClaim>
    void remove(TokenHandle handle, std::span<const std::uint32_t> lists, const LoseClaim& lose_claim) {
        for (const std::uint32_t list : lists) leave_list(list, handle, lose_claim);
        entries_.give_back(handle);
    }
    template <class LoseClaim>
    void leave_list(std::uint32_t list, TokenHandle handle, const LoseClaim& lose_claim) {
        Membership& own = membership(list, handle);
        if (own.claimant != none) return lose_claim(list, std::exchange(own.claimant, none));
        erase(list, handle);
        if (own.displaced != none) lose_claim(list, std::exchange(own.displaced, none));
    }
    /// Which lists a token is in, as an index into the place's Selections.
    std::uint32_t& selection(TokenHandle handle) { return standings_[handle].selection; }
    /// A new key moves the token only in a list that it joins afterwards.
    double& key(TokenHandle handle) { return standings_[handle].key; }
    /// The clock that the token had when it was preempted, or `none`.
    ClockId& displaced(std::uint32_t list, TokenHandle handle) { return membership(list, handle).displaced; }
    /// Whether one token comes before another in the order, which must not be random.
    [[nodiscard]] bool precedes(TokenHandle one, TokenHandle other) const {
        if (order_ == Discipline::keyed) return rank_of(one) < rank_of(other);
        return (entries_[one].serial < entries_[other].serial) == (order_ == Discipline::fifo);
    }
    [[nodiscard]] bool has_keys() const { return order_ == Discipline::keyed; }
    /// With keys, this replaces `next`: it lists the first `count` tokens of a list, or all if there are fewer.
    [[gnu::noinline]] void list_first(std::uint32_t list, std::size_t count, std::vector<TokenHandle>& handles) const;

    Token& operator[](TokenHandle handle) { return entries_[handle].token; }

    /// These two walk along a list, and return `none` at its end.
    [[nodiscard]] TokenHandle first(std::uint32_t list) const {
        const List& held = lists_[list];
        if (order_ < Discipline::random) return held.ordered.first;
        if (order_ == Discipline::keyed) return held.heap.empty() ? none : handle_of(held.heap.front());
        return held.shuffled.empty() ? none : held.shuffled.back();
    }
    [[nodiscard]] TokenHandle next(std::uint32_t list, TokenHandle handle) const {
        if (order_ < Discipline::random) return membership(list, handle).next;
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
    /// The first three are those of Order.
    enum class Discipline : std::uint8_t { fifo, lifo, random, keyed };

    /// A token's key, its serial and its handle in one number, so that one comparison orders by the first two.
    using Rank = __uint128_t;
    static constexpr unsigned handle_bits = 27;
    static_assert(EngineTables::max_tracked < Tokens{1} << handle_bits);

    /// What only a token with a record has.
    struct Standing {
        double key = 0;
        std::uint32_t selection = 0;
    };

    /// A token, and its number in the order of arrival.
    struct Entry {
        Token token;
        std::uint64_t serial = 0;
    };

    /// The state of one token in one list. `previous` may be its index in `shuffled` or in `heap`.
    struct Membership : ListLinks {
        ClockId claimant = none;
        ClockId displaced = none;
    };

    /// A list uses `shuffled` under random order. That is always a uniformly random permutation, so one can look at the
    /// next token before taking it. With keys, it is a binary heap.
    struct List {
        IndexList ordered;
        std::vector<TokenHandle> shuffled;
        std::vector<Rank> heap;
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

    [[nodiscard]] Rank rank_of(TokenHandle handle) const;
    [[nodiscard]] static TokenHandle handle_of(Rank rank) {
        return static_cast<TokenHandle>(rank) & ((1U << handle_bits) - 1);
    }
    [[gnu::noinline]] void push_heap(std::uint32_t list, TokenHandle handle);
    [[gnu::noinline]] void erase_from_heap(std::uint32_t list, TokenHandle handle);
    void sift_up(std::uint32_t list, std::size_t hole, Rank rank);

    Discipline order_;
    std::uint32_t width_;  ///< The number of lists.
    std::vector<List> lists_;
    Pool<Entry> entries_;
    std::vector<Membership> memberships_;
    std::vector<Standing> standings_;
    std::uint64_t serial_ = 0;
    Random random_;
};

}  // namespace pnsim::simulation
