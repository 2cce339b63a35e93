// Where a net's chain spends each span of time from its start.
#pragma once

#include <functional>
#include <span>

#include "markov/sojourn_times.hpp"
#include "markov/transient.hpp"

namespace pnsim::markov {

/// In one pass. The firings that lead out of a vanishing start belong to the first span.
void for_each_span(Ctmc& chain, std::span<const Spans> all, const std::stop_token& stop,
                   const std::function<void(SojournTimes)>& visit);

}  // namespace pnsim::markov
