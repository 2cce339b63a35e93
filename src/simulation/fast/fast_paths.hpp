// Whether a finished plan can take one of the step's faster versions.
#pragma once

#include "simulation/engine/engine_tables.hpp"
#include "simulation/engine/needs.hpp"

namespace pnsim::simulation {

[[nodiscard]] bool fits_narrow_time(const EngineTables& tables);

/// If the net is small enough, pads every transition's tables to one size with entries that do nothing.
void make_dense(EngineTables& tables, const Needs& needs);

}  // namespace pnsim::simulation
