// Works out in advance which transitions can compete at one instant.
#pragma once

#include "simulation/engine/engine_tables.hpp"

namespace pnsim::simulation {

/// Finds the large free choices: groups of immediate transitions that are always enabled together, such as the branches
/// of a router. The first of each group is its leader. Only the leader watches the places, and when its turn comes it
/// draws the member that fires by the alias method. So a choice among a thousand costs as much as one among ten. The
/// tables must already have their slots and levels.
void find_choices(EngineTables& tables);

/// Sets HotData::may_tie for the transitions that may be due together with a rival. Two clocks with continuous delays
/// meet only once in 2^24 firings, and then the order of their names decides.
void mark_ties(EngineTables& tables);

}  // namespace pnsim::simulation
