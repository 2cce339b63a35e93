// The commands that are about markings and structure, not about queueing statistics.
#pragma once

#include "command.hpp"
#include "pnsim/report/markings.hpp"

namespace pnsim::cli {

[[nodiscard]] Command reach_command();
[[nodiscard]] Command invariants_command();
[[nodiscard]] Command draw_command();
[[nodiscard]] Command play_command();

[[nodiscard]] Exit reach(const Net& net, const Arguments& arguments);

}  // namespace pnsim::cli
