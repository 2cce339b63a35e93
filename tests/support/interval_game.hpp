// A plain time Petri net, with which the tests compare the state classes. It has no zones: a clock knows only how long
// it has run, and every token is an object.
#pragma once

#include <map>
#include <vector>

#include "support/plain_rules.hpp"

namespace pnsim::test {

/// A PlainNet without holds, speeds and memory, whose timed transitions have closed intervals with whole ends.
struct IntervalNet {
    PlainNet plain;
    std::vector<int> earliest;
    std::vector<int> latest;  ///< `no_limit` stands for an interval without an end

    [[nodiscard]] Sketch sketch() const;
};

/// Its places have capacities, so that it is bounded.
[[nodiscard]] IntervalNet random_interval_net(unsigned seed, bool with_priorities);

/// One state of an IntervalNet.
class IntervalGame {
public:
    /// Time is counted in steps, of which that many make a unit.
    IntervalGame(const IntervalNet& net, int steps_in_a_unit);

    [[nodiscard]] Marking marking() const;
    /// Returns false if the net cannot wait for so many steps.
    bool wait(int steps);
    /// The states after a firing of the transition now, one for each clock that can run out.
    [[nodiscard]] std::vector<IntervalGame> after(int transition) const;

    /// Two states with the same key differ only in the names of their tokens.
    [[nodiscard]] std::vector<int> key() const;

private:
    struct Clock {
        int age = 0;
        int earliest = 0;
        int latest = 0;
        bool must_wait = false;  ///< it would have won a tie at this instant, so it cannot be due yet
        bool claim_lost = false;
        std::vector<int> claims;
    };

    [[nodiscard]] std::vector<int> first_immediate() const;
    [[nodiscard]] std::vector<int> unclaimed(int transition, int place) const;
    bool hold_back_winners(int transition, std::size_t clock);
    void fire(int transition, const std::vector<int>& claims);
    void remove(int place, int token);
    void refresh(int transition, const std::map<int, int>& refilled);
    void claim(int transition, Clock& clock);
    void add_token(int place);

    const IntervalNet* net_;
    int steps_in_a_unit_;
    std::vector<std::vector<int>> places_;    ///< the tokens, in the order in which they leave
    std::vector<std::vector<Clock>> clocks_;  ///< oldest first
    int tokens_made_ = 0;
};

/// For each marking that the net reaches if it fires only at whole steps, the fewest firings that lead there. It is
/// empty if there are more than `most` states.
[[nodiscard]] std::map<Marking, std::size_t> markings_on_a_grid(const IntervalNet& net, int steps_in_a_unit,
                                                                std::size_t most);

}  // namespace pnsim::test
