// Helpers that the tables, JSON and drawings of state machines share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pnsim/model/machine.hpp"
#include "pnsim/results/machine.hpp"

namespace pnsim::report {

/// Returns "Mealy machine", "Moore machine" or "Machine of the second kind".
[[nodiscard]] std::string title_of(const Machine& machine);

/// Returns the name in printable form, or a dash if it is empty.
[[nodiscard]] std::string shown(std::string_view name);

/// Returns the states in each of the first `max_classes` classes.
[[nodiscard]] std::vector<std::vector<std::uint32_t>> members_of(const Partition& partition, std::size_t max_classes);

}  // namespace pnsim::report
