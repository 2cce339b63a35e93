// Exact arithmetic on times, with a check for overflow.
#include "markov/periodic/tick.hpp"

#include <cmath>

namespace pnsim::markov {
namespace {

[[noreturn]] void throw_too_fine() {
    throw CutShort("The net's times are not whole multiples of any step that can be counted.",
                   "Simulate it with pnsim run");
}

Ticks product(Ticks a, Ticks b) {
    Ticks found = 0;
    if (__builtin_mul_overflow(a, b, &found) || found > never >> 28U) throw_too_fine();
    return found;
}

}  // namespace

/// A number that is no decimal and no simple fraction is rounded to 48 bits.
Fraction Tick::fraction_of(double value) {
    if (value == 0) return {};
    if (const auto known = fractions_.find(value); known != fractions_.end()) return known->second;
    std::optional<Fraction> found = as_fraction(value);
    if (!found) {
        const int bits = 48 - std::ilogb(value);
        if (bits < 0 || bits > 90) throw_too_fine();
        found = {static_cast<Ticks>(std::round(std::ldexp(value, bits))), Ticks{1} << static_cast<unsigned>(bits)};
    }
    return fractions_[value] = *found;
}

Ticks Tick::scaled(Ticks amount, Ticks numerator, Ticks denominator) {
    if (amount % denominator == 0) return product(amount / denominator, numerator);
    per_unit_ = product(per_unit_, denominator / greatest_common_divisor(amount, denominator));
    throw Shortened{};
}

Ticks Tick::ticks(double time) { return time == infinity ? never : work_in(per_unit_, time); }

Ticks Tick::work_in(Ticks time, double speed) {
    if (speed == 1) return time;
    const auto [numerator, denominator] = fraction_of(speed);
    return scaled(time, numerator, denominator);
}

Ticks Tick::time_for(Ticks work, double speed) {
    if (speed == 1 || work == 0 || work == never) return work;
    if (speed == 0) return never;
    const Fraction pace = fraction_of(speed);
    return scaled(work, pace.denominator, pace.numerator);  // NOLINT(*-suspicious-call-argument): this divides
}

}  // namespace pnsim::markov
