// Model time as whole ticks, so that delays which are equal in decimal arithmetic meet exactly.
#pragma once

#include <cstdint>

#include "net/semantics/compiled_net.hpp"

namespace pnsim::simulation {

/// Ticks for nets whose delays are known to span a moderate range, and for all others.
using NarrowTicks = std::int64_t;
using Ticks = __int128_t;

/// An infinite delay, or the time of what never happens.
constexpr Ticks forever = Ticks{1} << 94U;
/// Finite delays are cut to this, some 10^19 times the shortest mean. It is an error to wait one out.
constexpr Ticks farthest = Ticks{1} << 92U;

/// Most values fit 64 bits, for which the conversion is one instruction and not a library call.
[[nodiscard]] inline double to_double(Ticks ticks) {
    const auto narrow = static_cast<NarrowTicks>(ticks);
    return narrow == ticks ? static_cast<double>(narrow) : static_cast<double>(ticks);
}
[[nodiscard]] inline double to_double(NarrowTicks ticks) { return static_cast<double>(ticks); }

/// The nearest whole number to `ticks`, which is not negative.
template <class Time>
[[nodiscard]] Time rounded(double ticks) {
    if constexpr (sizeof(Time) > sizeof(NarrowTicks)) {
        if (!(ticks < 0x1p52)) [[unlikely]] {
            if (ticks == net::infinity) return forever;
            return ticks < static_cast<double>(farthest) ? static_cast<Ticks>(ticks) : farthest;
        }
    }
    return static_cast<NarrowTicks>(ticks + 0.5);  // NOLINT(bugprone-incorrect-roundings): exact below 2^52
}

class Timebase {
public:
    Timebase() = default;
    /// `step` is the fixed step, or 0.
    Timebase(const net::CompiledNet& net, double step);

    [[nodiscard]] double per_unit() const { return per_unit_; }
    /// The shortest mean delay that the net seems to have, in its own unit.
    [[nodiscard]] double finest_scale() const { return finest_scale_; }
    /// Exact for the net's own constants, else the nearest.
    [[nodiscard]] Ticks ticks(double time) const {
        const double ticks = time * per_unit_;
        return ticks < 0x1p48 ? rounded<NarrowTicks>(ticks) : many_ticks(time);  // a double is then exact to a tick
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

[[nodiscard]] Ticks least_common_multiple(Ticks a, Ticks b);

}  // namespace pnsim::simulation
