// The options of a simulation, which `run` and `sweep` share.
#pragma once

#include "command.hpp"
#include "pnsim/experiment/run.hpp"

namespace pnsim::cli {

[[nodiscard]] std::vector<Option> with_run_options(std::vector<Option> own);
[[nodiscard]] RunOptions run_options_from(const Arguments& arguments, const Net& net);
[[nodiscard]] unsigned threads_from(const Arguments& arguments);

}  // namespace pnsim::cli
