#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "simulation/board.hpp"
#include "simulation/chain.hpp"
#include "simulation/lineup.hpp"

namespace pnsim::simulation {

using CustomerId = std::uint32_t;

/// Counts customers into and out of flows for intricate firings.
///
/// In a flow with batches, a token's tag names a customer or a party of them, and each customer counts its tokens in
/// every flow that it is in: it enters with the first and departs with the last. In any other flow a token is its
/// customer.
class Roll {
public:
    enum class Fate : bool { served, lost };

    explicit Roll(const Plan& plan) : matches_(plan.joins) {}

    void reset();
    void rebase(double stamp);

    /// A token for a new customer, counted into `flow` and those around it. `by` is null in the initial marking.
    Token arrive(Board& board, FlowId flow, const Detail* by);
    /// Counts a token out of `flow` and those around it.
    void leave(Board& board, const Token& token, FlowId flow, const Detail& by, Fate fate);

    // The rest is for flows with batches.

    CustomerId create();
    /// A token that carries these customers, counted into `flow` and those around it.
    Token seat(Board& board, std::span<const CustomerId> party, FlowId flow, const Detail* by);
    /// Valid as long as the token is.
    [[nodiscard]] std::span<const CustomerId> party(const Token& token) const {
        if (token.tag < first_party) return {&token.tag, 1};
        return parties_[token.tag - first_party];
    }
    void append_party(const Token& token, std::vector<CustomerId>& customers) const {
        for (const CustomerId customer : party(token)) customers.push_back(customer);
    }
    /// Oldest first, and each once.
    [[gnu::noinline]] void put_in_order(std::vector<CustomerId>& customers) const;

    /// Tells the joins that take from `place` of a token that has come, or is about to go.
    void spot(const Plan& plan, const Token& token, PlaceId place, Slot slot);
    void unspot(const Token& token, PlaceId place, Slot slot);
    /// The customer who first had tokens in all the join's input places; `none` if nobody has.
    CustomerId match(const Detail& join);
    void append_slots(CustomerId customer, PlaceId place, Tokens count, std::vector<Slot>& slots) const;

private:
    /// A lesser tag is a customer who travels alone.
    static constexpr std::uint32_t first_party = 1U << 31U;

    struct Visit {
        FlowId flow = 0;
        std::uint32_t tokens = 0;
        SeriesId entrance = no_series;
        double born = 0;
    };
    struct Spot {
        PlaceId place = 0;
        Slot slot = 0;

        bool operator==(const Spot&) const = default;
    };
    struct Customer {
        std::uint64_t serial = 0;
        std::vector<Visit> visits;
        std::vector<Spot> spots;  ///< its tokens in the input places of joins
    };

    [[nodiscard]] bool is_complete(CustomerId customer, const Detail& join) const;

    Pool<Customer> customers_;
    Pool<std::vector<CustomerId>> parties_;
    std::vector<std::deque<CustomerId>> matches_;  ///< by join; checked again when they come to the front
    std::uint64_t serial_ = 0;
};

}  // namespace pnsim::simulation
