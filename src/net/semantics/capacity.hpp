// The capacities of places, which may follow a schedule, and what they ask of the transitions that fill them.
#pragma once

#include "net/semantics/core_net.hpp"

namespace pnsim::net {

/// Gives the place a capacity that is not constant. Throws Error unless it depends on schedules alone.
void schedule_capacity(Place& place, Formula capacity, const Scope& scope);

/// States the capacities as constant tests as far as that is possible, for the tables of the simulator and the
/// searches. Throws Error if a transition would have to wait for room for a weight that it has not drawn yet.
void add_room_tests(CoreNet& net);

}  // namespace pnsim::net
