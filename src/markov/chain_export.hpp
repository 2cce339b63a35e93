// Copies a solved chain into the plain form of the public interface.
#pragma once

#include "markov/sojourn_times.hpp"
#include "pnsim/results/markov_chain.hpp"

namespace pnsim::markov {

/// The chain must not be truncated.
[[nodiscard]] MarkovChain tangible_chain_of(const Ctmc& chain, const SojournTimes& solved, const std::stop_token& stop);

}  // namespace pnsim::markov
