#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <vector>

#include "simulation/board.hpp"
#include "simulation/chain.hpp"
#include "simulation/lineup.hpp"

namespace pnsim::simulation {

using CustomerId = std::uint32_t;

/// Counts customers into and out of flows for intricate firings.
///
/// In a flow with batches, a token's tag names a party of customers, and each customer counts its tokens in every
/// flow that it is in: it enters with the first and departs with the last. In any other flow a token is its customer.
class Roll {
public:
    enum class Fate : bool { served, lost };

    void reset();
    void rebase(double stamp);

    /// A token for a new customer, counted into the flows around `place`. `by` is null in the initial marking.
    Token arrive(Board& board, PlaceId place, const Detail* by);
    /// Counts a token out of the flows around `place`.
    void leave(Board& board, const Token& token, PlaceId place, const Detail& by, Fate fate);

    // The rest is for flows with batches.

    CustomerId create();
    /// A token that carries these customers, counted into the flows around `place`.
    Token seat(Board& board, std::span<const CustomerId> party, PlaceId place, const Detail* by);
    [[nodiscard]] const std::vector<CustomerId>& party(const Token& token) const { return parties_[token.tag]; }
    /// Oldest first, and each once.
    void put_in_order(std::vector<CustomerId>& customers) const;

    /// Tells the joins that take from `place` of a token that has come, or is about to go.
    void spot(const Plan& plan, const Token& token, PlaceId place, Slot slot);
    void unspot(const Token& token, PlaceId place, Slot slot);
    /// The customer who first had tokens in all the join's input places; `none` if nobody has.
    CustomerId match(const Plan& plan, Rank join);
    void append_slots(CustomerId customer, PlaceId place, Tokens count, std::vector<Slot>& slots) const;

private:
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
    std::map<Rank, std::deque<CustomerId>> matches_;  ///< checked again when they come to the front
    std::uint64_t serial_ = 0;
};

}  // namespace pnsim::simulation
