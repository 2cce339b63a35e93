// Recovers the decimal or the simple fraction that a double stands for, so that times can be added exactly.
#pragma once

#include <optional>

namespace pnsim {

/// A rational number.
struct Fraction {
    __int128_t numerator = 0;
    __int128_t denominator = 1;
};

constexpr __int128_t largest_simple_denominator = 1'000'000;

[[nodiscard]] __int128_t greatest_common_divisor(__int128_t a, __int128_t b);

/// The decimal of up to 13 digits, or the fraction with a denominator up to a million, that a double was meant to be,
/// if there is one. It is in lowest terms.
[[nodiscard]] std::optional<Fraction> as_fraction(double value);

}  // namespace pnsim
