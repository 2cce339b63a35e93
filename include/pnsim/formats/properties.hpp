// Reads the formula files of the Model Checking Contest: reachability, CTL and upper bounds.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "pnsim/formats/load.hpp"
#include "pnsim/model/property.hpp"

namespace pnsim {

// A file names the nodes of a flat net by their ids. Both throw Error, with file and line, for LTL and for a node that
// the net lacks.

[[nodiscard]] std::vector<Property> load_properties(const std::filesystem::path& file, const Net& net,
                                                    const LoadOptions& options = {});
[[nodiscard]] std::vector<Property> read_properties(std::string_view bytes, const Net& net,
                                                    const std::string& name = "properties");

}  // namespace pnsim
