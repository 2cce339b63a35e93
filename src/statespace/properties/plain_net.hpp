// A net as a vector addition system with tests, which is the form that the walks, the state equation and the
// reductions work on.
#pragma once

#include <optional>
#include <vector>

#include "statespace/properties/formula_table.hpp"

namespace pnsim::statespace::properties {

using MoveId = std::uint32_t;

/// A transition, or several that a reduction has fused.
struct Move {
    std::vector<net::Test> tests;  ///< at most one for each place, in rising order
    LinearSum changes;
    TransitionId transition = none;

    /// The test on the place, which asks nothing if it has none.
    [[nodiscard]] net::Test test_on(PlaceId place) const;
    [[nodiscard]] Tokens change_in(PlaceId place) const;
    /// Also requires what the test does. Returns false if the move can then never be enabled.
    bool require(const net::Test& test);
};

[[nodiscard]] inline bool passes(const net::Test& test, Tokens tokens) {
    return tokens >= test.low && tokens <= test.high;
}

struct PlainNet {
    /// No search fires more often than this in a row, and no place can pass `most_tokens` within so many firings.
    /// So the sums of a FormulaTable cannot overflow.
    static constexpr Tokens longest_run = Tokens{1} << 24U;
    static constexpr Tokens most_tokens = Tokens{1} << 41U;
    static constexpr Tokens largest_change = most_tokens / longest_run / 2;

    /// For each place, some of the moves.
    using Lists = std::vector<std::vector<MoveId>>;

    /// It is empty if some firing changes a place by a varying number, or by a very large one.
    [[nodiscard]] static std::optional<PlainNet> of(const CoreNet& net);

    /// Must be called whenever the moves have changed.
    void index();
    /// The net with the places of `whole`, and a transition for each move.
    [[nodiscard]] CoreNet as_core_net(const CoreNet& whole) const;
    /// The condition that the tests of the move hold.
    [[nodiscard]] Literal enabling_of(MoveId move, FormulaTable& table) const;

    Marking initial;
    Marking bounds;
    std::vector<Move> moves;
    /// Otherwise guards, priorities or delays were left out. The moves can then do all that the net can and more, so
    /// they serve only to prove that something never happens.
    bool is_exact = true;

    Lists raisers;
    Lists lowerers;
    Lists needers;    ///< those that need tokens there
    Lists inhibited;  ///< those that too many tokens there disable
    std::size_t arcs = 0;
};

}  // namespace pnsim::statespace::properties
