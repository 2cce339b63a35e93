// Turns the options of a run into its design, and staggers the lengths of runs.

#include "experiment/run/experiment.hpp"

#include <cmath>
#include <numbers>

namespace pnsim::experiment {

Ticks Experiment::staggered(Ticks length, std::uint64_t run) const {
    if (tables->period > 0 && tables->period < simulation::forever) {
        return (length + tables->period - 1) / tables->period * tables->period;
    }
    const double stretch = std::fmod(static_cast<double>(run) * std::numbers::phi, 1.0) / 10;
    return length + simulation::rounded<Ticks>(simulation::to_double(length) * stretch);
}

RunDesign design_of(const Experiment& experiment) {
    const RunOptions& options = experiment.options;
    const simulation::Timebase& timebase = experiment.tables->timebase;
    RunDesign design{
        .warmup = timebase.ticks(options.warmup), .runs = options.replications, .budget = experiment.budget()};
    if (options.until) {
        design.limits.until = timebase.ticks(*options.until);
        if (design.limits.until >= simulation::farthest) {
            throw Error(SourcePosition::in("`RunOptions::until`"), "it is over 10^18 times the net's shortest delay",
                        "Give less");
        }
    }
    if (options.firings) design.limits.firings = *options.firings;
    if (options.stop_after) {
        design.limits.counted = experiment.tables->net->transition_names.at(
            options.stop_after->transition, SourcePosition::in("`RunOptions::stop_after`"), "it");
        design.limits.count = options.stop_after->firings;
    }
    design.limits.on_condition = options.stop_when.has_value();
    return design;
}

}  // namespace pnsim::experiment
