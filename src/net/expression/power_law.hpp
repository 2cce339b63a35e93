// Interval arithmetic that also follows how a value depends on places whose tokens grow without limit.
#pragma once

#include "net/expression/range.hpp"

namespace pnsim::net {

/// A value of the form factor * #base^power. Plain intervals forget that two operands grow together, so they cannot
/// see that #q * (1 / #q) is 1, or that #q / (#q + 1) is near 1. This form can.
struct PowerLaw {
    Range range;              ///< of the value as a whole
    PlaceId cause = none;     ///< a growing place that the value may change with; none if there is no such place
    PlaceId base = none;      ///< none if the power is 0
    Range base_tokens{1, 1};  ///< the tokens in `base`, always above zero
    double power = 0;
    Range factor;
    bool factor_varies = false;  ///< the factor may change with the growing places

    /// A value of which no more is known than its range, and what it may change with.
    [[nodiscard]] static PowerLaw within(Range range, PlaceId cause = none);
    /// The number of tokens in a growing place.
    [[nodiscard]] static PowerLaw tokens_of(PlaceId place, Range tokens);

    [[nodiscard]] bool varies() const { return cause != none; }
};

[[nodiscard]] PowerLaw apply(Op op, const PowerLaw& a);
[[nodiscard]] PowerLaw apply(Op op, const PowerLaw& a, const PowerLaw& b);
[[nodiscard]] PowerLaw select(const PowerLaw& condition, const PowerLaw& then, const PowerLaw& otherwise);
[[nodiscard]] PowerLaw look_up(const Instruction& step, std::span<const PowerLaw> operands);

}  // namespace pnsim::net
