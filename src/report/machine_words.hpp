#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pnsim/model/machine.hpp"
#include "pnsim/results/machine.hpp"

namespace pnsim::report {

/// "Mealy machine", "Moore machine" or "Machine of the second kind".
[[nodiscard]] std::string title_of(const Machine& machine);

/// Printable, and a dash for no name.
[[nodiscard]] std::string shown(std::string_view name);

/// The states of each of the first classes.
[[nodiscard]] std::vector<std::vector<std::uint32_t>> members_of(const Partition& partition, std::size_t max_classes);

}  // namespace pnsim::report
