#pragma once

#include <utility>

#include "experiment/parallel/workers.hpp"

namespace pnsim::experiment {

/// A firing that is to be forced at one point of a run. By default there is none.
struct PlannedFiring {
    net::TransitionId transition = net::none;
    std::uint64_t effort = 0;  ///< that the run has made by then
    simulation::Ticks time = 0;

    /// Does what Workers::advance does, and makes the firing on its way.
    simulation::StopReason advance(Workers& workers, simulation::Engine& engine, const simulation::Limits& limits,
                                   simulation::DurationSink* sink) {
        if (transition != net::none && time <= limits.until && effort < limits.effort) {
            simulation::Limits before = limits;
            before.until = time;
            before.effort = effort;
            workers.advance(engine, before, sink);
            if (engine.now() < time && engine.effort() == effort) workers.advance(engine, {.until = time}, sink);
            if (engine.now() == time && engine.effort() == effort)
                engine.fire(std::exchange(transition, net::none), sink);
        }
        return workers.advance(engine, limits, sink);
    }
};

}  // namespace pnsim::experiment
