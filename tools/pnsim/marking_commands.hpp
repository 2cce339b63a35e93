// The commands that are about markings and structure, not about queueing statistics.
#pragma once

#include "command.hpp"
#include "pnsim/analysis/reach.hpp"
#include "pnsim/graphviz/draw.hpp"
#include "pnsim/report/markings.hpp"

namespace pnsim::cli {

[[nodiscard]] Command reach_command();
[[nodiscard]] Command invariants_command();
[[nodiscard]] Command draw_command();
[[nodiscard]] Command play_command();

[[nodiscard]] Exit reach(const Net& net, const Arguments& arguments);
[[nodiscard]] Exit reach_properties(const Net& net, const ReachOptions& as_reach, const Arguments& arguments);

/// Adds the options that all pictures share.
[[nodiscard]] std::vector<Option> with_picture_options(std::vector<Option> own);
[[nodiscard]] DrawOptions draw_options(const Arguments& arguments);

}  // namespace pnsim::cli
