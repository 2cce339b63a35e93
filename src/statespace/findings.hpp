// Turns a finished search into the results of `reach`.
#pragma once

#include "statespace/explicit/listed_space.hpp"
#include "statespace/logic/questions.hpp"
#include "statespace/logic/verdicts.hpp"

namespace pnsim::statespace {

/// Results with only the names, the bounds and the net's notes.
[[nodiscard]] Reachability bounds_of(const SearchRecord& record);
/// These add one answer after another, so that those so far stay if the space throws.
void add_answers(const SearchRecord& record, const Questions& questions, const ReachOptions& options,
                 Reachability& found);
void add_verdicts(const SearchRecord& record, Reachability& found);

/// Fills in the names, the bounds, the verdicts, soundness, the answers and the net's notes, draws the graph, and
/// writes the states and the edges. The caller adds the cutoff and the counts. In a complete search, only the answers
/// that depend on branching can be unknown.
[[nodiscard]] Reachability findings_of(const ListedSpace& space, const Questions& questions,
                                       const ReachOptions& options, const Proofs& proofs = {});

/// The search of the markings, with any enabled timed transition as the next, by the method that the options ask for.
[[nodiscard]] Reachability reach_untimed(const CoreNet& net, const Questions& questions, const ReachOptions& options);

/// Throws the Error for a net or a question that the symbolic method was asked for and cannot follow.
[[noreturn]] void refuse_symbolic(const CoreNet& net, const std::string& reason,
                                  const std::string& hint = "Leave out `ReachOptions::method`");

}  // namespace pnsim::statespace
