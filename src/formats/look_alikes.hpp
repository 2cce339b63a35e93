#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "pnsim/model/symbols.hpp"

namespace pnsim::formats {

/// The pairs of names, the earlier first, that differ only in the form of their letters beyond ASCII: in width, case,
/// accents, ligatures, raised or lowered digits, or blanks that do not show.
[[nodiscard]] std::vector<std::pair<std::uint32_t, std::uint32_t>> look_alikes(const Symbols& names);

}  // namespace pnsim::formats
