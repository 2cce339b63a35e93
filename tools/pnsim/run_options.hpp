// The options of a simulation, which `run` and `sweep` share, and `solve` in part.
#pragma once

#include "command.hpp"
#include "pnsim/experiment/run.hpp"

namespace pnsim::cli {

[[nodiscard]] std::vector<Option> with_run_options(std::vector<Option> own);
[[nodiscard]] RunOptions run_options_from(const Arguments& arguments, const Net& net);
[[nodiscard]] std::optional<Expression> stop_when_from(const Arguments& arguments);
[[nodiscard]] unsigned threads_from(const Arguments& arguments);

}  // namespace pnsim::cli
