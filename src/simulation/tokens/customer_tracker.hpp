// Follows the customers of flows where a token and a customer are not the same: in batches, forks and nested flows.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <utility>
#include <vector>

#include "simulation/engine/simulation_state.hpp"
#include "simulation/tokens/index_list.hpp"
#include "simulation/tokens/token_queue.hpp"

namespace pnsim::simulation {

using CustomerId = std::uint32_t;

/// Counts customers into and out of flows on behalf of GeneralRules.
///
/// In a flow with batches, a token's tag names a customer or a batch of them. Each customer counts its tokens in every
/// flow that it is in: it enters with the first and departs with the last. In any other flow, a token is its customer.
class CustomerTracker {
public:
    /// How a customer leaves a flow. One who is lost has no sojourn time.
    enum class Fate : bool { served, lost };

    /// A customer's passage over the border of a flow.
    struct Passage {
        CustomerEvent::Kind kind = CustomerEvent::Kind::enters_flow;
        FlowId flow = 0;
        CustomerId customer = none;  ///< It is known only in a flow with batches.
        SeriesId exit = no_series;
        double born = 0;
    };

    explicit CustomerTracker(const EngineTables& tables)
        : notes_passages_(tables.customers != nullptr), matches_(tables.join_count) {}

    /// If customers have records, each passage is added here. Whoever counts them by class empties it.
    std::vector<Passage> passages;

    void reset();
    void rebase(double stamp);

    /// Returns a token for a new customer, counted into `flow` and the flows around it. `by` is null if no transition
    /// put the token.
    Token arrive(SimulationState& run_state, FlowId flow, const TransitionInfo* by);
    /// Counts a token out of `flow` and those around it.
    void leave(SimulationState& run_state, const Token& token, FlowId flow, const TransitionInfo& by, Fate fate);

    // The functions below are only for flows with batches.

    CustomerId create();
    /// Returns a token that stands for these customers, counted into `flow` and the flows around it.
    Token make_token(SimulationState& run_state, std::span<const CustomerId> batch, FlowId flow,
                     const TransitionInfo* by);
    /// Returns the token's customers. The span is valid as long as the token is.
    [[nodiscard]] std::span<const CustomerId> batch(const Token& token) const {
        if (token.tag < first_batch) return {&token.tag, 1};
        return batches_[token.tag - first_batch];
    }
    void append_batch(const Token& token, std::vector<CustomerId>& customers) const {
        for (const CustomerId customer : batch(token)) customers.push_back(customer);
    }
    /// Notes how many customers each of the tokens had that were packed into this one.
    [[gnu::noinline]] void note_parts(Token& packed, std::span<const std::uint32_t> sizes);
    /// Returns those numbers. The span is valid until others are noted.
    [[nodiscard]] std::span<const std::uint32_t> parts(const Token& packed) const {
        return parts_[packed.tag - first_batch];
    }
    /// Sorts the customers from the oldest to the newest, and removes duplicates.
    [[gnu::noinline]] void sort_unique(std::vector<CustomerId>& customers) const;

    /// Tells the joins that take from `place` of a token that has come, or is about to go.
    void register_at_joins(const EngineTables& tables, const Token& token, PlaceId place, TokenHandle handle);
    void unregister_at_joins(const Token& token, PlaceId place, TokenHandle handle);
    /// Returns the customer who first had tokens in all input places of the join, or `none` if nobody has.
    CustomerId match(const TransitionInfo& join);
    void append_handles(CustomerId customer, PlaceId place, Tokens count, std::vector<TokenHandle>& handles) const;

private:
    /// A tag below this names a single customer, and any other a batch.
    static constexpr std::uint32_t first_batch = 1U << 31U;

    /// A customer's stay in one flow.
    struct Visit {
        FlowId flow = 0;
        std::uint32_t tokens = 0;
        SeriesId entrance = no_series;
        double born = 0;
    };
    /// Where a token is stored in a TokenQueue.
    struct TokenLocation {
        PlaceId place = 0;
        TokenHandle handle = 0;

        bool operator==(const TokenLocation&) const = default;
    };
    /// A customer, with a visit for each flow that it is in.
    struct Customer {
        std::uint64_t serial = 0;
        std::vector<Visit> visits;
        std::vector<TokenLocation> locations;  ///< Its tokens in the input places of joins.
    };

    [[nodiscard]] bool is_complete(CustomerId customer, const TransitionInfo& join) const;

    SeriesId count_in(SimulationState& run_state, FlowId flow, const TransitionInfo* by, CustomerId customer);
    void count_out(SimulationState& run_state, const Visit& visit, const TransitionInfo& by, Fate fate,
                   CustomerId customer);

    bool notes_passages_;
    Pool<Customer> customers_;
    Pool<std::vector<CustomerId>> batches_;
    std::vector<std::vector<std::uint32_t>> parts_;  ///< By batch. Only the entries of packed tokens have a meaning.
    /// By join: the customers who were complete. Each is checked again when it comes to the front. Its serial tells it
    /// from a later customer who has been given the same id.
    std::vector<std::deque<std::pair<CustomerId, std::uint64_t>>> matches_;
    std::uint64_t serial_ = 0;
};

}  // namespace pnsim::simulation
