// Turns simple guards into tests like those of arcs, so that no formula has to be evaluated for them.
#pragma once

#include <optional>
#include <vector>

#include "net/semantics/compiled_net.hpp"

namespace pnsim::simulation {

/// Returns a guard such as `#queue > 0 and #up == 1` as intervals, which cost nothing until a marking crosses their
/// ends. Returns nothing for a guard of any other form.
[[nodiscard]] std::optional<std::vector<net::Test>> guard_tests(const net::Formula& guard);

}  // namespace pnsim::simulation
