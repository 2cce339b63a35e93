// What the plan must know of who competes with whom at one instant.
#pragma once

#include "simulation/engine/engine_tables.hpp"

namespace pnsim::simulation {

/// Finds the crowds of immediate transitions that are always enabled together, such as the branches of a router. The
/// first of each leads it: only that one watches the places, and when its turn comes it draws the one that fires. So a
/// choice costs the same among a thousand as among ten. The plan must have its ranks and levels.
void find_choices(EngineTables& tables);

/// Marks those that may be due together with a rival. Two clocks with continuous delays meet once in 2^24 firings, and
/// then their names decide.
void mark_ties(EngineTables& tables);

}  // namespace pnsim::simulation
