// What is known of a net beyond the states that a search has listed.
#pragma once

#include <optional>

#include "statespace/coverability/unbounded.hpp"

namespace pnsim::statespace {

/// Facts about all the reachable markings, which settle what an incomplete search cannot.
struct Proofs {
    std::optional<Pump> pump;
    Coverability cover;  ///< empty unless there is a pump
    // These come from the theorems on the net's structure.
    bool is_bounded = false;
    bool has_no_dead_marking = false;
    std::optional<bool> live;
    /// A siphon without a marked trap, and a transition that can never fire once that is empty.
    std::vector<PlaceId> fatal_siphon;
    TransitionId starved = none;
    Notes reasons;
    /// In time, a clock may never run out, so that a marking is dead although it enables a transition.
    bool may_stall = false;

    /// Adds what the theorems prove within a fraction of a second. Any enabled timed transition must be free to fire.
    void apply_theorems(const CoreNet& net, const std::stop_token& stop);

    /// Whether the structural bounds or the coverability graph prove that the condition never has that value.
    [[nodiscard]] bool rule_out(const CoreNet& net, const net::Formula& condition, bool value) const;
    /// Whether every reachable marking is proved to enable some transition.
    [[nodiscard]] bool rule_out_dead_markings(const CoreNet& net) const;
};

}  // namespace pnsim::statespace
