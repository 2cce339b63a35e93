// Collects what an HTML report shows beside the figures.

#pragma once

#include <string>
#include <vector>

#include "pnsim/experiment/run.hpp"
#include "pnsim/results/illustrations.hpp"

namespace pnsim {

/// Makes the histograms, timeline, replay and captions for `results`, which must come from running the net with these
/// options or from solving it. Missing histograms come from a short simulation. This takes a few million firings.
[[nodiscard]] Illustrations illustrate(const Net& given, const RunOptions& options, const Results& results);

/// Makes the captions alone, which takes no simulation.
[[nodiscard]] Captions captions_of(const Net& given);

/// Gives a flat net the measures that the goals write out, as in "wait(queue) < 2". Throws Error for a bad goal.
void add_goal_measures(Net& flat, const std::vector<std::string>& goals, const SourcePosition& position = {});
/// Judges the results as a whole and by interval. They must be of a net that has been given these goals' measures.
[[nodiscard]] std::vector<GoalResults> judge_goals(const Net& flat, const std::vector<std::string>& goals,
                                                   const Results& results);

}  // namespace pnsim
