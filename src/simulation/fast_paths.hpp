// Whether a finished plan can take one of the step's faster versions.
#pragma once

#include "simulation/needs.hpp"
#include "simulation/plan.hpp"

namespace pnsim::simulation {

[[nodiscard]] bool fits_narrow_time(const Plan& plan);

/// If the net is small enough, pads every transition's tables to one size with entries that do nothing.
void make_dense(Plan& plan, const Needs& needs);

}  // namespace pnsim::simulation
