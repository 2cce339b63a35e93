// What is true of every marking in a set, such as all those that a pump passes through.
#pragma once

#include <optional>
#include <vector>

#include "net/expression/range.hpp"
#include "statespace/explicit/packing.hpp"

namespace pnsim::statespace {

using net::Range;

/// The markings that differ from one only by more tokens in the places that grow. A place at omega has more than any
/// threshold. An answer is given only where it is the same for them all.
class OmegaMarking {
public:
    /// `growing` is empty, or says it for each place.
    OmegaMarking(const CompiledNet& net, const Marking& marking, const std::vector<bool>& growing)
        : net_(net), marking_(marking), growing_(growing) {}

    [[nodiscard]] std::optional<bool> is_enabled(TransitionId id) const;
    /// Whether it can fire next in them all, and does the same to each.
    [[nodiscard]] bool surely_fires(TransitionId id) const;
    /// For one that surely fires.
    [[nodiscard]] Marking after(TransitionId id) const;

private:
    struct IntervalDomain;

    [[nodiscard]] bool grows(PlaceId place) const { return !growing_.empty() && growing_[place]; }
    [[nodiscard]] Range tokens(PlaceId place) const;
    [[nodiscard]] Range range(const net::Formula& formula) const;
    [[nodiscard]] Range range(const net::Count& count) const;

    const CompiledNet& net_;
    const Marking& marking_;
    const std::vector<bool>& growing_;
};

/// The places in which `later` has more, if it has some more and nowhere less. Those at omega in `later` do not count.
[[nodiscard]] std::vector<bool> growth(const Marking& earlier, const Marking& later);

/// Whether more tokens never stop a firing, nor change what it does.
[[nodiscard]] bool is_monotone(const CompiledNet& net);

}  // namespace pnsim::statespace
