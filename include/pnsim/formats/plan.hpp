// Reads the plan of a sweep from a file.

#pragma once

#include <filesystem>

#include "pnsim/formats/load.hpp"
#include "pnsim/model/sweep_plan.hpp"

namespace pnsim {

/// Reads a CSV file with a factor's name above each column, and a point in each row. Headings match the net's
/// parameters in any letter case. The columns that `labels` names are kept as they are written. Throws Error, with file
/// and line, for what it cannot read or would misread.
[[nodiscard]] SweepPlan load_plan(const std::filesystem::path& file, const Net& net,
                                  const std::vector<std::string>& labels = {}, const LoadOptions& options = {});

}  // namespace pnsim
