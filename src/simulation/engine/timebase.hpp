// Represents model time as whole ticks, so that delays which are equal in decimal arithmetic tie exactly.
#pragma once

#include <cstdint>

#include "net/semantics/compiled_net.hpp"

namespace pnsim::simulation {

/// A number of ticks. 64 bits serve the nets whose delays are known to span a moderate range, and 128 all others.
using Ticks64 = std::int64_t;
using Ticks = __int128_t;

/// An infinite delay, or the time of what never happens.
constexpr Ticks forever = Ticks{1} << 94U;
/// Finite delays are cut to this length, some 10^19 times the shortest mean. It is an error to wait for so long.
constexpr Ticks farthest = Ticks{1} << 92U;

/// Most values fit 64 bits, for which the conversion is one instruction and not a library call.
[[nodiscard]] inline double to_double(Ticks ticks) {
    const auto truncated = static_cast<Ticks64>(ticks);
    return truncated == ticks ? static_cast<double>(truncated) : static_cast<double>(ticks);
}
[[nodiscard]] inline double to_double(Ticks64 ticks) { return static_cast<double>(ticks); }

/// Rounds a number of ticks, which must not be negative, to the nearest whole one.
template <class Time>
[[nodiscard]] Time rounded(double ticks) {
    if constexpr (sizeof(Time) > sizeof(Ticks64)) {
        if (!(ticks < 0x1p52)) [[unlikely]] {
            if (ticks == net::infinity) return forever;
            return ticks < static_cast<double>(farthest) ? static_cast<Ticks>(ticks) : farthest;
        }
    }
    return static_cast<Ticks64>(ticks + 0.5);  // NOLINT(bugprone-incorrect-roundings): exact below 2^52
}

/// The length of a net's tick.
class Timebase {
public:
    Timebase() = default;
    /// `step` is the fixed step, or 0.
    Timebase(const net::CompiledNet& net, double step);

    [[nodiscard]] double per_unit() const { return per_unit_; }
    /// The shortest mean delay that the net seems to have, in its own unit.
    [[nodiscard]] double finest_scale() const { return finest_scale_; }
    /// Converts a time to ticks: exactly for the net's own constants, and otherwise to the nearest.
    [[nodiscard]] Ticks ticks(double time) const {
        const double ticks = time * per_unit_;
        // Below 2^48, a double is exact to a tick.
        return ticks < 0x1p48 ? rounded<Ticks64>(ticks) : many_ticks(time);
    }
    [[nodiscard]] double time(Ticks ticks) const {
        return ticks < Ticks{1} << 53U ? to_double(ticks) / per_unit_ : long_time(ticks);
    }

private:
    [[nodiscard]] Ticks many_ticks(double time) const;
    [[nodiscard]] double long_time(Ticks ticks) const;

    Ticks ticks_per_unit_ = 1;
    double per_unit_ = 1;
    double finest_scale_ = 1;
};

/// Returns `forever` if the result would be larger.
[[nodiscard]] Ticks least_common_multiple(Ticks a, Ticks b);

}  // namespace pnsim::simulation
