#include "experiment/study.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace pnsim::experiment {

Ticks Study::staggered(Ticks length, std::uint64_t run) const {
    if (plan->period > 0 && plan->period < simulation::forever) {
        return (length + plan->period - 1) / plan->period * plan->period;
    }
    const double stretch = std::fmod(static_cast<double>(run) * std::numbers::phi, 1.0) / 10;
    return length + simulation::rounded<Ticks>(simulation::to_double(length) * stretch);
}

Course course_of(const Study& study) {
    const RunOptions& options = study.options;
    const simulation::Timebase& timebase = study.plan->timebase;
    Course course{.warmup = timebase.ticks(options.warmup), .runs = options.replications, .budget = study.budget()};
    if (options.until) {
        course.limits.until = timebase.ticks(*options.until);
        if (course.limits.until >= simulation::farthest) {
            throw Error(SourcePosition::in("--until"), "it is over 10^18 times the net's shortest delay", "Give less");
        }
    }
    if (options.firings) course.limits.firings = *options.firings;
    if (options.stop_after) {
        course.limits.counted = study.plan->net->transition_names.at(options.stop_after->transition,
                                                                     SourcePosition::in("--stop-after"), "it");
        course.limits.count = options.stop_after->firings;
    }
    course.limits.on_condition = options.stop_when.has_value();
    return course;
}

}  // namespace pnsim::experiment
