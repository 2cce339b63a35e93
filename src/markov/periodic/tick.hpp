// Converts between model time and ticks, and finds out when the tick is too long.
#pragma once

#include <unordered_map>

#include "markov/periodic/timed_state.hpp"
#include "support/fraction.hpp"

namespace pnsim::markov {

/// A delay may depend on the marking, so the tick that divides all times is found by trial. Work starts again with a
/// shorter tick whenever a time is not a whole number of them.
class Tick {
public:
    /// Is thrown after the tick has been shortened.
    struct Shortened {};

    /// An infinite time is `never`.
    [[nodiscard]] Ticks ticks(double time);
    /// Multiplies by a speed, or divides by it.
    [[nodiscard]] Ticks work_in(Ticks time, double speed);
    [[nodiscard]] Ticks time_for(Ticks work, double speed);

    [[nodiscard]] double per_unit() const { return static_cast<double>(per_unit_); }
    [[nodiscard]] double time(Ticks ticks) const {
        return static_cast<double>(static_cast<long double>(ticks) / static_cast<long double>(per_unit_));
    }

private:
    [[nodiscard]] Fraction fraction_of(double value);
    [[nodiscard]] Ticks scaled(Ticks amount, Ticks numerator, Ticks denominator);

    Ticks per_unit_ = 1;
    std::unordered_map<double, Fraction> fractions_;
};

}  // namespace pnsim::markov
