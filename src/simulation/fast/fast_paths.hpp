// Decides whether a net can run on one of the faster paths of step.hpp.
#pragma once

#include "simulation/engine/engine_tables.hpp"
#include "simulation/engine/needs.hpp"

namespace pnsim::simulation {

/// Whether the net needs nothing of GeneralRules, and its longest delay fits a 64-bit key.
[[nodiscard]] bool fits_64_bit_time(const EngineTables& tables);

/// If the net is small enough, pads every transition's tables to one size with entries that do nothing.
void make_dense(EngineTables& tables, const Needs& needs);

}  // namespace pnsim::simulation
