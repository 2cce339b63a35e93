// The distribution of the time until a net dies or meets its condition.
#pragma once

#include <memory>

#include "markov/ctmc.hpp"
#include "markov/durations/duration_law.hpp"

namespace pnsim::markov {

/// The chain must surely end, after a time whose mean is known to be `mean`. The result is null if it would take too
/// much work.
[[nodiscard]] std::shared_ptr<const DurationLaw> end_time_of(const Ctmc& chain, const ValueWithError& mean,
                                                             const std::stop_token& stop);

}  // namespace pnsim::markov
