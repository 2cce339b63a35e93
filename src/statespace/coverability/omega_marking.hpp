// Applies the firing rule to an infinite set of markings at once, as the coverability graph needs.
#pragma once

#include <optional>
#include <vector>

#include "net/expression/range.hpp"
#include "statespace/explicit/packing.hpp"

namespace pnsim::statespace {

using net::Range;

/// The set of markings that differ from a given one only by more tokens in the growing places. A place at omega has
/// more tokens than any threshold. An answer is given only if it is the same for the whole set.
class OmegaMarking {
public:
    /// `growing` has a flag for each place, or is empty if none grows.
    OmegaMarking(const CoreNet& net, const Marking& marking, const std::vector<bool>& growing)
        : net_(net), marking_(marking), growing_(growing) {}

    [[nodiscard]] std::optional<bool> is_enabled(TransitionId id) const;
    /// Whether the transition can fire next in every marking of the set, with the same effect in each.
    [[nodiscard]] bool surely_fires(TransitionId id) const;
    /// The marking after a transition for which `surely_fires` holds.
    [[nodiscard]] Marking after(TransitionId id) const;

private:
    struct IntervalDomain;

    [[nodiscard]] bool grows(PlaceId place) const { return !growing_.empty() && growing_[place]; }
    [[nodiscard]] Range tokens(PlaceId place) const;
    [[nodiscard]] Range range(const net::Formula& formula) const;
    [[nodiscard]] Range range(const net::Count& count) const;

    const CoreNet& net_;
    const Marking& marking_;
    const std::vector<bool>& growing_;
};

/// Flags the places in which `later` has more tokens, if it strictly covers `earlier`; otherwise the result is empty.
/// Places at omega in `later` are ignored.
[[nodiscard]] std::vector<bool> growth(const Marking& earlier, const Marking& later);

/// Whether more tokens never stop a firing, nor change what it does.
[[nodiscard]] bool is_monotone(const CoreNet& net);

}  // namespace pnsim::statespace
