// The whole state of a net without chance: its marking, its clocks, and the tokens that must be told apart.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "markov/durations/duration_law.hpp"

namespace pnsim::markov {

/// Time is a whole number of ticks, so that ties and repetitions are exact.
using Ticks = __int128_t;
constexpr Ticks never = Ticks{1} << 120U;

/// A state between two firings.
struct TimedState {
    /// A customer's stay in one flow.
    struct Visit {
        FlowId flow = 0;
        Way entrance = none;
        Ticks since = 0;
        std::uint64_t customer = 0;
    };
    struct Token {
        std::uint64_t id = 0;  ///< later tokens have greater ones
        Ticks since = 0;
        std::vector<Visit> visits;
        std::vector<TransitionId> claimants;
    };
    struct Claim {
        PlaceId place = 0;
        std::uint64_t token = 0;

        bool operator==(const Claim&) const = default;
    };
    struct Clock {
        Ticks left = 0;  ///< at speed 1
        Ticks length = 0;
        bool runs = true;  ///< else it is kept by `resume` or `repeat`
        bool has_lost_claim = false;
        std::vector<Claim> claims;
    };

    [[nodiscard]] std::size_t position_of(const Claim& claim) const {
        const std::deque<Token>& queue = tokens[claim.place];
        return static_cast<std::size_t>(std::ranges::lower_bound(queue, claim.token, {}, &Token::id) - queue.begin());
    }
    [[nodiscard]] Token& token_of(const Claim& claim) { return tokens[claim.place][position_of(claim)]; }

    /// The clocks and their claims as numbers. With the marking, they decide all that follows.
    [[nodiscard]] std::vector<Ticks> clocks_as_numbers() const {
        std::vector<Ticks> numbers;
        for (std::size_t t = 0; t < clocks.size(); ++t) {
            for (const Clock& clock : clocks[t]) {
                numbers.insert(numbers.end(),
                               {-1, t, clock.left, clock.length, clock.runs ? 1 : 0, clock.has_lost_claim ? 1 : 0});
                for (const Claim& claim : clock.claims) numbers.push_back(position_of(claim));
            }
        }
        return numbers;
    }

    Ticks now = 0;
    Marking marking;
    std::vector<std::vector<Clock>> clocks;  ///< by transition, the oldest first
    std::vector<bool> is_ready;              ///< by transition: it is immediate and enabled
    std::vector<std::deque<Token>> tokens;   ///< by place, the oldest first; empty where only their number matters
    std::uint64_t next_id = 0;
};

/// A wait or a sojourn that has ended.
struct Stay {
    Subject subject;
    Way entrance = none;
    TransitionId exit = 0;
    Ticks length = 0;

    auto operator<=>(const Stay&) const = default;
};

/// Is thrown if chance has a part in what the net does, or in the durations that are asked for.
struct NeedsChance {};

}  // namespace pnsim::markov
