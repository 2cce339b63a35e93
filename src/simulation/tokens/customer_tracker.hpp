#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "simulation/engine/simulation_state.hpp"
#include "simulation/tokens/index_list.hpp"
#include "simulation/tokens/token_queue.hpp"

namespace pnsim::simulation {

using CustomerId = std::uint32_t;

/// Counts customers into and out of flows for intricate firings.
///
/// In a flow with batches, a token's tag names a customer or a party of them, and each customer counts its tokens in
/// every flow that it is in: it enters with the first and departs with the last. In any other flow a token is its
/// customer.
class CustomerTracker {
public:
    enum class Fate : bool { served, lost };

    explicit CustomerTracker(const EngineTables& tables) : matches_(tables.joins) {}

    void reset();
    void rebase(double stamp);

    /// A token for a new customer, counted into `flow` and those around it. `by` is null in the initial marking.
    Token arrive(SimulationState& run_state, FlowId flow, const TransitionInfo* by);
    /// Counts a token out of `flow` and those around it.
    void leave(SimulationState& run_state, const Token& token, FlowId flow, const TransitionInfo& by, Fate fate);

    // The rest is for flows with batches.

    CustomerId create();
    /// A token that carries these customers, counted into `flow` and those around it.
    Token seat(SimulationState& run_state, std::span<const CustomerId> batch, FlowId flow, const TransitionInfo* by);
    /// Valid as long as the token is.
    [[nodiscard]] std::span<const CustomerId> batch(const Token& token) const {
        if (token.tag < first_batch) return {&token.tag, 1};
        return batches_[token.tag - first_batch];
    }
    void append_batch(const Token& token, std::vector<CustomerId>& customers) const {
        for (const CustomerId customer : batch(token)) customers.push_back(customer);
    }
    /// Oldest first, and each once.
    [[gnu::noinline]] void put_in_order(std::vector<CustomerId>& customers) const;

    /// Tells the joins that take from `place` of a token that has come, or is about to go.
    void spot(const EngineTables& tables, const Token& token, PlaceId place, TokenHandle handle);
    void unspot(const Token& token, PlaceId place, TokenHandle handle);
    /// The customer who first had tokens in all the join's input places; `none` if nobody has.
    CustomerId match(const TransitionInfo& join);
    void append_handles(CustomerId customer, PlaceId place, Tokens count, std::vector<TokenHandle>& handles) const;

private:
    /// A lesser tag is a customer who travels alone.
    static constexpr std::uint32_t first_batch = 1U << 31U;

    struct Visit {
        FlowId flow = 0;
        std::uint32_t tokens = 0;
        SeriesId entrance = no_series;
        double born = 0;
    };
    struct Spot {
        PlaceId place = 0;
        TokenHandle handle = 0;

        bool operator==(const Spot&) const = default;
    };
    struct Customer {
        std::uint64_t serial = 0;
        std::vector<Visit> visits;
        std::vector<Spot> spots;  ///< its tokens in the input places of joins
    };

    [[nodiscard]] bool is_complete(CustomerId customer, const TransitionInfo& join) const;

    Pool<Customer> customers_;
    Pool<std::vector<CustomerId>> batches_;
    std::vector<std::deque<CustomerId>> matches_;  ///< by join; checked again when they come to the front
    std::uint64_t serial_ = 0;
};

}  // namespace pnsim::simulation
