// Eliminates the long subexpressions that many formulas have in common, such as the shortest of all queues.
#pragma once

#include "simulation/engine/engine_tables.hpp"

namespace pnsim::simulation {

/// Finds the long terms that depend on the marking alone and occur in several guards, speeds or rates, and puts them in
/// EngineTables::shared_terms. Those formulas then name term i as {Op::shared, i}. A term is evaluated once for each
/// marking, so n formulas that each read n places cost n and not n^2.
void share_terms(EngineTables& tables);

}  // namespace pnsim::simulation
