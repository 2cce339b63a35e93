// Turns a net's delays into whole numbers of ticks, so that classes are compared and ties are found exactly.
#pragma once

#include <optional>
#include <vector>

#include "statespace/timed/delay_support.hpp"
#include "statespace/timed/zone.hpp"
#include "support/fraction.hpp"

namespace pnsim::statespace::timed {

/// A DelaySupport in ticks.
struct TickSupport {
    std::vector<Interval> pieces;
    bool may_be_infinite = false;
    bool is_partial = false;

    [[nodiscard]] std::size_t choices() const { return pieces.size() + (may_be_infinite ? 1 : 0); }
};

/// The length of a tick.
class TimeScale {
public:
    /// Only the delays of the `counted` transitions are made whole.
    TimeScale(const net::CoreNet& net, const std::vector<net::TransitionId>& counted);

    /// A piece that ticks cannot express is left out, which makes the support partial.
    [[nodiscard]] TickSupport in_ticks(const DelaySupport& support);
    [[nodiscard]] long double ticks_per_unit() const { return static_cast<long double>(per_unit_); }
    /// Whether `in_ticks` has met a number that is no decimal or simple fraction.
    [[nodiscard]] bool has_rounded() const { return has_rounded_; }

private:
    [[nodiscard]] std::optional<Ticks> ticks(double time);

    __int128_t per_unit_ = 1;
    bool has_rounded_ = false;
};

/// The interval times a fraction above 0, or nothing unless its ends are then whole and not too long.
[[nodiscard]] std::optional<Interval> scaled(Interval interval, const Fraction& factor);

}  // namespace pnsim::statespace::timed
