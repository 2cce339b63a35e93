#include "experiment/study.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace pnsim::experiment {

Ticks Study::staggered(Ticks length, std::uint64_t run) const {
    if (plan->period > 0 && plan->period < simulation::forever) {
        return (length + plan->period - 1) / plan->period * plan->period;
    }
    const double stretch = std::fmod(static_cast<double>(run) * std::numbers::phi, 1.0) / 10;
    return length + simulation::rounded<Ticks>(simulation::to_double(length) * stretch);
}

}  // namespace pnsim::experiment
