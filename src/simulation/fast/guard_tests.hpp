#pragma once

#include <optional>
#include <vector>

#include "net/semantics/compiled_net.hpp"

namespace pnsim::simulation {

/// A guard such as `#queue > 0 and #up == 1` as intervals, which cost nothing until a marking crosses their ends.
/// Nothing if it says more than that.
[[nodiscard]] std::optional<std::vector<net::Test>> guard_tests(const net::Formula& guard);

}  // namespace pnsim::simulation
