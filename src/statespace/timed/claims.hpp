// Which tokens the clocks of a class claim, and what becomes of those claims when tokens come and go.
#pragma once

#include <vector>

#include "statespace/timed/state_class.hpp"

namespace pnsim::statespace::timed {

/// Applies the rules of docs/reference/semantics.md to the claims of some clocks. In a place with a random order, each
/// choice of tokens is one of the `choices`. It keeps references to its arguments.
class ClaimRule {
public:
    ClaimRule(const net::CoreNet& net, const ClockPlan& plan, std::vector<Clock>& clocks, Choices& choices)
        : net_(net), plan_(plan), clocks_(clocks), choices_(choices) {}

    /// Lets one of the clocks claim the tokens that it lacks in the marking.
    void complete(Clock& clock, const net::Marking& marking) const;
    /// Follows the firing of a transition whose clock, which is no longer among the clocks, had the claims `own`.
    /// Returns false if it takes too many tokens to follow.
    [[nodiscard]] bool follow(net::TransitionId fired, const std::vector<Claim>& own, const net::Marking& before) const;

private:
    using Positions = std::vector<Tokens>;

    /// The positions that the clocks of a transition claim in the place. With `none`, those of all transitions.
    [[nodiscard]] Positions claimed(net::PlaceId place, net::TransitionId transition) const;
    void extend(Positions& chosen, Tokens wanted, net::PlaceId place, Tokens tokens, Positions passed_over) const;
    void renumber(net::PlaceId place, Positions listed, bool listed_stay) const;

    const net::CoreNet& net_;
    const ClockPlan& plan_;
    std::vector<Clock>& clocks_;
    Choices& choices_;
};

}  // namespace pnsim::statespace::timed
