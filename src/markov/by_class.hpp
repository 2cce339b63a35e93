// Solves a net whose customers have classes, by solving its unfolding and folding the rewards back.
#pragma once

#include "markov/solver.hpp"

namespace pnsim::markov {

/// The results are about the nodes of `net`, with the figures by class. Throws Error if the numbers of each class are
/// not the net's whole state.
[[nodiscard]] Results solve_by_class(const CompiledNet& net, const SolveOptions& options);

}  // namespace pnsim::markov
