// Long terms that many formulas have in common, such as the shortest of all queues or the number of all jobs.
#pragma once

#include "simulation/engine/engine_tables.hpp"

namespace pnsim::simulation {

/// Finds the long terms that depend on the marking alone and stand in several guards, speeds or rates, and puts them in
/// Plan::shared_terms. Those formulas then name term i as {Op::shared, i}. It is evaluated once for each marking, so n
/// formulas that each name n places cost n and not n^2.
void share_terms(EngineTables& tables);

}  // namespace pnsim::simulation
