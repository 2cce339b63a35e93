// Where a net's chain spends each span of time from its start.
#pragma once

#include <functional>
#include <span>

#include "analysis/markov/occupancy.hpp"
#include "analysis/markov/transient.hpp"

namespace pnsim::analysis {

/// In one pass. The firings that lead out of a vanishing start belong to the first span.
void for_each_span(Chain& chain, std::span<const Spans> all, const std::stop_token& stop,
                   const std::function<void(Occupancy)>& visit);

}  // namespace pnsim::analysis
