// Where a net's chain spends each span of time from its start.
#pragma once

#include <functional>
#include <span>

#include "markov/sojourn_times.hpp"
#include "markov/transient.hpp"

namespace pnsim::markov {

/// Calls `visit` with the solution of each span, in order. If the initial marking is vanishing, the firings that lead
/// out of it belong to the first span.
void for_each_span(Ctmc& chain, std::span<const Spans> all, const std::stop_token& stop,
                   const std::function<void(SojournTimes)>& visit);

}  // namespace pnsim::markov
