// The exact moments of a delay.
#pragma once

#include <array>
#include <optional>

#include "net/expression/delay.hpp"

namespace pnsim::net {

/// The means of the powers 0 to 4 of a draw.
using RawMoments = std::array<double, 5>;

/// Returns nothing if a moment is infinite, or has no closed form here: for a trace, a density, an inverse, a truncated
/// law other than the normal at 0, and an expression that does more with its draws than to add and multiply them.
[[nodiscard]] std::optional<RawMoments> raw_moments(const DelayValues& delay);

}  // namespace pnsim::net
