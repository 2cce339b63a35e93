// The exponential function, written so that the compiler can apply it to several numbers at once.
#pragma once

#include <bit>
#include <cstdint>
#include <numbers>

namespace pnsim::simulation {

/// The largest magnitude of an argument of `moderate_exp`.
constexpr double max_moderate_exponent = 700;

/// Returns e^x to within two units in the last place. It has no branch and no table, so a loop over it is vectorised,
/// and then takes a third of the time of std::exp.
[[nodiscard]] inline double moderate_exp(double x) {
    // Adding this rounds to a whole number k, which then stands in the lowest bits of the sum.
    constexpr double rounder = 0x1.8p52;
    const double shifted = x * std::numbers::log2e + rounder;
    const double k = shifted - rounder;
    // Now x = k ln 2 + r. The logarithm comes in two parts, so that the first product is exact (Cody and Waite).
    constexpr double head_of_ln2 = 0x1.62e42feep-1;  // NOLINT(modernize-use-std-numbers): its last bits must be 0.
    const double r = (x - k * head_of_ln2) - k * 0x1.a39ef35793c76p-33;
    // This is Taylor's series of (e^r - 1 - r) / r^2, grouped so that its parts can be worked out side by side.
    const double r2 = r * r;
    const double r4 = r2 * r2;
    const double low = (1.0 / 2 + r * (1.0 / 6)) + r2 * (1.0 / 24 + r * (1.0 / 120));
    const double middle = (1.0 / 720 + r * (1.0 / 5040)) + r2 * (1.0 / 40320 + r * (1.0 / 362880));
    const double high = (1.0 / 3628800 + r * (1.0 / 39916800)) + r2 * (1.0 / 479001600 + r * (1.0 / 6227020800));
    const double of_r = 1 + (r + r2 * (low + r4 * (middle + r4 * high)));
    // Multiplying by 2^k is adding k to the exponent.
    return std::bit_cast<double>(std::bit_cast<std::uint64_t>(of_r) + (std::bit_cast<std::uint64_t>(shifted) << 52U));
}

}  // namespace pnsim::simulation
