// The matrix-geometric method, for an open net in which one place is unbounded.
#pragma once

#include <optional>

#include "markov/solution.hpp"

namespace pnsim::markov {

/// Solves the steady state without truncation. There is no solution unless it is proved that the net behaves alike at
/// all high levels of the place, drifts down there, and has one closed class, in which time passes. The work grows with
/// the cube of the phases, of which there may be `max_phases`.
[[nodiscard]] std::optional<Solution> solve_matrix_geometric(const CompiledNet& net, const MarkovNet& markov,
                                                             PlaceId place, std::size_t max_phases,
                                                             const SolveOptions& options);

}  // namespace pnsim::markov
