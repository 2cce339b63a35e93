// Unfolds a net whose customers have classes into a plain net that counts the tokens of each class.
//
// The places and transitions keep their indices. A place that may hold several classes gets a hidden place for each of
// them, and goes on holding their total, so that whatever reads it keeps its meaning. A transition gets a copy for each
// class that it can take and each that it can assign; the first of these takes the transition's own index.
#pragma once

#include <vector>

#include "net/semantics/compiled_net.hpp"

namespace pnsim::net {

/// The index of a class, from 0. In a net without classes all customers have the class 0.
using ClassId = std::uint32_t;

/// What the unfolded net is for.
enum class UnfoldFor : bool {
    reachability,
    /// The proofs of stability let each unbounded place vary on its own, so a total without a bound is left empty, and
    /// formulas add up its classes. A delay that is not exponential is refused where copies cannot share its clock.
    markov_chain,
};

/// An unfolded net, with the map back to the net that it came from.
struct Unfolding {
    /// The customers that a place of the unfolded net counts. For a total or a pool, both members are `none`.
    struct Counted {
        PlaceId place = none;
        ClassId of_class = none;
    };
    /// What a transition of the unfolded net is a copy for.
    struct Case {
        ClassId taken = none;  ///< the class that its formulas read
        double chance = 1;     ///< that of the class which it assigns
    };

    CompiledNet net;
    /// By place of the original net and by class, the place that counts those customers, or `none` if there never are
    /// any.
    std::vector<std::vector<PlaceId>> places_by_class;
    std::vector<Counted> counted;
    std::vector<Case> cases;
    std::vector<PlaceId> emptied_totals;

    /// Puts sums of places for each number(...) in the formula. Op::number indexes `counts`.
    void count_by_places(Formula& formula, std::span<const CustomerCount> counts) const;
};

/// The formula for a customer of that class.
[[nodiscard]] Formula for_class(const Formula& formula, ClassId of_class);

/// Throws Error if the counts by class are not the net's whole state. Where that depends on which markings are reached,
/// the unfolded net throws it, in the first marking in which the order of the classes would matter.
[[nodiscard]] Unfolding unfold(const CompiledNet& net, UnfoldFor purpose);

}  // namespace pnsim::net
