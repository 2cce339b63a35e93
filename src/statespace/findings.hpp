// Turns a finished search into the results of `reach`.
#pragma once

#include "statespace/explicit/listed_space.hpp"
#include "statespace/logic/questions.hpp"
#include "statespace/logic/verdicts.hpp"

namespace pnsim::statespace {

/// Fills in the names, the bounds, the verdicts, soundness, the answers and the net's notes, draws the graph, and
/// writes the states and the edges. The caller adds the cutoff and the counts. In a complete search, only the answers
/// that depend on branching can be unknown.
[[nodiscard]] Reachability findings_of(const ListedSpace& space, const Questions& questions,
                                       const ReachOptions& options, const Proofs& proofs = {});

/// The search of the markings, with any enabled timed transition as the next.
[[nodiscard]] Reachability reach_untimed(const CoreNet& net, const Questions& questions, const ReachOptions& options);

}  // namespace pnsim::statespace
