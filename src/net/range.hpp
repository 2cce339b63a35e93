// Interval arithmetic on formulas.
#pragma once

#include <functional>

#include "net/compiled_net.hpp"

namespace pnsim::net {

struct Range {
    double low = -infinity;
    double high = infinity;

    [[nodiscard]] bool is_point() const { return low == high; }
    [[nodiscard]] bool is_zero() const { return low == 0 && high == 0; }
    [[nodiscard]] bool is_never_zero() const { return low > 0 || high < 0; }
};

/// Of a condition.
[[nodiscard]] inline Range truth(bool surely, bool surely_not) { return {surely ? 1.0 : 0.0, surely_not ? 0.0 : 1.0}; }
[[nodiscard]] Range apply(Op op, Range a);
[[nodiscard]] Range apply(Op op, Range a, Range b);

/// It holds every value that the formula can have while each place stays in its range.
[[nodiscard]] Range range_of(const CompiledNet& net, const Formula& formula,
                             const std::function<Range(PlaceId)>& tokens);

}  // namespace pnsim::net
