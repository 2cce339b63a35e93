// Holds one set of results to the goals that its reader has, as a sweep does for each of its points.
#include <tuple>

#include "experiment/sweep/goal.hpp"
#include "pnsim/experiment/illustrate.hpp"

namespace pnsim {

void add_goal_measures(Net& flat, const std::vector<std::string>& goals, const SourcePosition& position) {
    for (const std::string& text : goals) std::ignore = experiment::Goal(text, flat, position);
}

std::vector<GoalResults> judge_goals(const Net& flat, const std::vector<std::string>& goals, const Results& results) {
    std::vector<GoalResults> judged;
    if (goals.empty()) return judged;
    Net net = flat;
    for (const std::string& text : goals) {
        const experiment::Goal goal(text, net, {});
        GoalResults found{text, goal.measure(), goal.bound(), goal.is_lower_bound(), goal.verdict(results)};
        for (const IntervalResults& interval : results.intervals)
            found.by_interval.push_back(goal.verdict(interval.figures.measure(goal.measure())));
        judged.push_back(std::move(found));
    }
    return judged;
}

}  // namespace pnsim
