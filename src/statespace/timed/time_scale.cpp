// The tick is as long as the net's constants allow, because short bounds make short keys.
#include "statespace/timed/time_scale.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace pnsim::statespace::timed {
namespace {

using Wide = __int128_t;

/// What the delays and speeds of a net ask of its tick.
struct TickNeeds {
    std::set<Wide> divisors;  ///< of the number of ticks in a unit of time
    Wide of_speeds = 1;
    double longest = 0;
    double slowest = 1;
    bool has_irrational = false;
    bool has_unforeseen = false;  ///< lengths come up during the search that no constant shows

    void add_length(double length) {
        if (length == 0 || !std::isfinite(length)) return;
        longest = std::max(longest, length);
        const auto fraction = as_fraction(length);
        if (fraction) divisors.insert(fraction->denominator);
        has_irrational = has_irrational || !fraction;
    }

    void add_delay(const net::Delay& delay) {
        if (has_constant_support(delay) && delay.law != Distribution::trace) {
            for (const DelaySupport::Piece& piece : support_of(delay, *arguments_in(delay, {})).pieces) {
                add_length(piece.low);
                add_length(piece.high);
            }
            return;
        }
        has_unforeseen = has_unforeseen || !delay.is_constant();
        for (const net::Formula& formula : delay.values) {
            if (formula.is_constant()) add_length(formula.constant());
            for (const net::Instruction& step : formula.code()) add_length(std::abs(step.value));
        }
    }

    void add_speed(const net::Formula& speed) {
        constexpr Wide most = Wide{1} << 40U;
        has_unforeseen = has_unforeseen || !speed.is_constant();
        const auto fraction = speed.is_constant() ? as_fraction(speed.constant()) : std::nullopt;
        if (!fraction || fraction->numerator > most) return;
        slowest = std::min(slowest, speed.constant());
        const Wide both = of_speeds / greatest_common_divisor(of_speeds, fraction->numerator) * fraction->numerator;
        if (both <= most) of_speeds = both;
    }
};

}  // namespace

TimeScale::TimeScale(const net::CoreNet& net, const std::vector<net::TransitionId>& counted) {
    TickNeeds needs;
    for (const net::TransitionId t : counted) {
        const net::Transition& transition = net.transitions[t];
        needs.add_delay(transition.delay);
        needs.add_speed(transition.speed);
        // A clock that is kept may need a moment inside an open interval.
        needs.has_unforeseen = needs.has_unforeseen || transition.memory != Memory::resample;
    }
    constexpr long double room_to_grow = 0x1p14L;
    const long double longest = (needs.longest > 0 ? needs.longest : 1) / needs.slowest;
    const long double most = longest_delay / longest / (needs.has_unforeseen ? room_to_grow : 1);
    const auto refine = [&](Wide factor) {
        const bool fits = static_cast<long double>(factor) * ticks_per_unit() <= most;
        if (fits) per_unit_ *= factor;
        return fits;
    };
    if (longest < 1e-18L) return;
    for (const Wide divisor : needs.divisors) refine(divisor / greatest_common_divisor(divisor, per_unit_));
    refine(needs.of_speeds);
    // 2520 is divisible by 1 to 10, as a delay or a speed such as 1 / #cpu needs.
    for (const int factor : {2520, 1000, 11 * 13, 2520, 17 * 19}) {
        if (needs.has_unforeseen) refine(factor);
    }
    while (needs.has_irrational && ticks_per_unit() * longest < 1e15L && refine(10)) {
    }
}

// A simple fraction is never rounded, because it may be meant to tie with a sum of others.
std::optional<Ticks> TimeScale::ticks(double time) {
    constexpr long double least_rounded = 1e9L;
    const long double near = time * ticks_per_unit();
    if (time == 0) return 0;
    if (!(near <= longest_delay)) return std::nullopt;
    const auto fraction = as_fraction(time);
    if (fraction && per_unit_ % fraction->denominator == 0)
        return static_cast<Ticks>(per_unit_ / fraction->denominator * fraction->numerator);
    if (near < least_rounded || (fraction && fraction->denominator <= largest_simple_denominator)) return std::nullopt;
    has_rounded_ = true;
    return std::llround(near);
}

TickSupport TimeScale::in_ticks(const DelaySupport& support) {
    TickSupport whole{.is_partial = support.is_partial};
    for (const DelaySupport::Piece& piece : support.pieces) {
        if (piece.low == net::infinity) {
            whole.may_be_infinite = true;
            continue;
        }
        const bool has_end = piece.high < net::infinity;
        const std::optional<Ticks> low = ticks(piece.low);
        const std::optional<Ticks> high = has_end ? ticks(piece.high) : 0;
        Interval interval;
        if (low) interval.negated = piece.open.low ? below(-*low) : at_most(-*low);
        if (high && has_end) interval.upper = piece.open.high ? below(*high) : at_most(*high);
        if (low && high && sum_of(interval.negated, interval.upper) >= at_most(0)) {
            whole.pieces.push_back(interval);
        } else {
            whole.is_partial = true;
        }
    }
    return whole;
}

std::optional<Interval> scaled(Interval interval, const Fraction& factor) {
    if (factor.numerator == factor.denominator) return interval;
    for (Bound* bound : {&interval.negated, &interval.upper}) {
        if (*bound == no_bound) continue;
        Wide product = 0;
        if (ticks_of(*bound) % factor.denominator != 0 ||
            __builtin_mul_overflow(ticks_of(*bound) / factor.denominator, factor.numerator, &product) ||
            product > longest_delay || product < -longest_delay)
            return std::nullopt;
        *bound = is_strict(*bound) ? below(static_cast<Ticks>(product)) : at_most(static_cast<Ticks>(product));
    }
    return interval;
}

}  // namespace pnsim::statespace::timed
