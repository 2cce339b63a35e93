// What a state class must record of each transition's clocks, which is as little as the net's meaning allows.
#pragma once

#include <vector>

#include "net/semantics/marking_rule.hpp"

namespace pnsim::statespace::timed {

/// Whether a net's clocks are those of the model. A net that is unfolded by class has the model's markings, but its
/// copies of a transition do not share their clocks as the customers do.
enum class Clocks : bool { exact, of_copies };

/// The cheapest exact representation of the clocks of a net.
struct ClockPlan {
    /// The plan for one transition.
    struct Entry {
        /// Its support is [0, infinity), so its speed and memory make no difference. See `can_fire_at_any_time`.
        bool is_memoryless = false;
        /// The times left to its clocks are part of the zone. A memoryless one needs that only if it can win a tie.
        bool has_rows = false;
        bool has_claims = false;  ///< it takes from a place in which claims matter
        /// The marking and the clocks decide how many clocks it has and what becomes of them.
        bool has_known_rules = true;
        std::uint32_t trace = net::none;  ///< its index among the transitions whose delay is a trace

        /// A transition without clocks in the class can fire whenever it is enabled.
        [[nodiscard]] bool has_clocks() const { return has_rows || has_claims; }
    };

    ClockPlan(const net::CoreNet& net, Clocks of_net);

    /// The transitions whose delays bound the zone.
    [[nodiscard]] std::vector<net::TransitionId> bounded_transitions() const;

    Clocks clocks;
    std::vector<Entry> transitions;
    /// For each place, whether a clock's fate depends on which of its tokens another firing takes.
    std::vector<bool> claims_matter;
    bool has_claims = false;
    bool has_intermediate_rule = false;
    bool all_tie = true;  ///< no timed transition goes before another that is due with it
    std::uint32_t traces = 0;
};

}  // namespace pnsim::statespace::timed
