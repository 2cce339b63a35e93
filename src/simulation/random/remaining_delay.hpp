// Draws a delay anew for a clock that has already run for some time.
#pragma once

#include <optional>

#include "simulation/random/sampler.hpp"

namespace pnsim::simulation {

/// Draws from the sampler's law on the condition that the draw exceeds `age`, in the model's unit of time. It returns
/// nothing if it finds no such draw. The chance of that depends only on the age, so a caller who then keeps the old
/// delay still has one of the right distribution.
[[nodiscard]] std::optional<double> draw_beyond(const Sampler& sampler, double age, Random& random);

}  // namespace pnsim::simulation
