// A Markov chain as files that other programs read.
#pragma once

#include <string>

#include "pnsim/results/markov_chain.hpp"

namespace pnsim {

/// A row for each state, with its name, its marking and its probability.
[[nodiscard]] std::string states_as_csv(const MarkovChain& chain);
/// The generator in the Matrix Market format. Its rows are numbered from 1, so row 1 is the state M0.
[[nodiscard]] std::string generator_as_matrix_market(const MarkovChain& chain);

}  // namespace pnsim
