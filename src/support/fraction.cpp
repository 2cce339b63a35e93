// Tries the convergents of a continued fraction, and then the powers of ten.
#include "support/fraction.hpp"

#include <cmath>
#include <utility>

namespace pnsim {

__int128_t greatest_common_divisor(__int128_t a, __int128_t b) {
    while (b != 0) a = std::exchange(b, a % b);
    return a;
}

std::optional<Fraction> as_fraction(double value) {
    constexpr long double tolerance = 1e-15L;
    constexpr long double max_digits = 1e13L;
    if (!(value > 1e-20 && value < 1e18)) return std::nullopt;
    const auto fitting = [&](__int128_t denominator) -> std::optional<Fraction> {
        const long double scaled = value * static_cast<long double>(denominator);
        const long double whole = std::round(scaled);
        if (std::abs(scaled - whole) > tolerance * scaled) return std::nullopt;
        const __int128_t common = greatest_common_divisor(static_cast<__int128_t>(whole), denominator);
        return Fraction{static_cast<__int128_t>(whole) / common, denominator / common};
    };
    long double rest = value;
    // Try the convergents of its continued fraction.
    for (__int128_t earlier = 0, denominator = 1; denominator <= largest_simple_denominator;) {
        if (auto found = fitting(denominator)) return found;
        rest = 1 / (rest - std::floor(rest));
        if (!(rest < largest_simple_denominator)) break;
        earlier = std::exchange(denominator, static_cast<__int128_t>(rest) * denominator + earlier);
    }
    for (__int128_t power = 10; value * static_cast<long double>(power) < max_digits; power *= 10) {
        if (auto found = fitting(power)) return found;
    }
    return std::nullopt;
}

}  // namespace pnsim
