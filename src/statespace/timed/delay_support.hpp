// The support of a delay: the lengths that it can have, whatever their probabilities.
#pragma once

#include <optional>
#include <vector>

#include "net/semantics/marking_rule.hpp"

namespace pnsim::statespace::timed {

/// A union of intervals of time, in the net's own unit.
struct DelaySupport {
    /// Both ends of a piece are infinite if the delay can be infinite.
    struct Piece {
        double low = 0;
        double high = net::infinity;
        net::OpenEnds open;

        bool operator==(const Piece&) const = default;
    };

    std::vector<Piece> pieces;  ///< in rising order; there is none if no length is known to be possible
    bool is_partial = false;    ///< the delay can have other lengths too
};

/// The arguments of a delay in a marking, or nothing if that does not decide them. The `max` of a uniform delay that
/// the file leaves open is infinite, as in an interval without an end.
[[nodiscard]] std::optional<net::DelayValues> arguments_in(const net::Delay& delay, const net::Marking& marking);
/// Whether `arguments_in` gives the same in every marking.
[[nodiscard]] bool has_constant_support(const net::Delay& delay);

/// The support of a delay with those arguments. For a trace it is that of all its values.
[[nodiscard]] DelaySupport support_of(const net::Delay& delay, const net::DelayValues& arguments);
/// These are its two cases: one distribution, and an expression with distributions in it.
[[nodiscard]] DelaySupport support_of_law(const net::Delay& delay, const net::DelayValues& arguments);
[[nodiscard]] DelaySupport support_of_composition(const net::Composition& composition, std::span<const double> inputs);
/// Sorts closed pieces, and joins those that touch. Of very many it keeps only some.
[[nodiscard]] DelaySupport union_of(std::vector<DelaySupport::Piece> pieces, bool is_partial = false);

/// Whether the support is [0, infinity) whenever the transition is enabled. How long its clock has run, and how fast,
/// then says nothing about when it can fire.
[[nodiscard]] bool can_fire_at_any_time(const net::CoreNet& net, const net::Transition& transition);
/// Whether a clock of the transition may have to run out by some time, and so rule out other firings.
[[nodiscard]] bool may_have_deadline(const net::Transition& transition);
/// Whether a clock of the transition may never run out although the firing rule calls it enabled.
[[nodiscard]] bool may_stall(const net::CoreNet& net, const net::Transition& transition);

}  // namespace pnsim::statespace::timed
