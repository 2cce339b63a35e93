// What other tools see of the PNML that we write.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pnsim/formats/save.hpp"

namespace pnsim::formats {

/// The whole number that a standard label can show for a marking or a weight, or nothing if it varies or is unknown.
[[nodiscard]] std::optional<double> standard_count(const Expression& count, const WriteOptions& options);

/// Notes on each part of the net's behaviour that another tool will ignore or read differently.
[[nodiscard]] std::vector<std::string> losses_in_other_tools(const Net& net, const WriteOptions& options);

}  // namespace pnsim::formats
