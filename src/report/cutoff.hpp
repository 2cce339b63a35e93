// The names of the limits that end a search.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "pnsim/results/reachability.hpp"

namespace pnsim::report {

[[nodiscard]] inline std::string_view cutoff_name(Cutoff cutoff) {
    constexpr std::array names{"none", "states", "memory", "interrupted", "unbounded", "timing"};
    return names.at(static_cast<std::size_t>(cutoff));
}

[[nodiscard]] inline std::optional<std::string_view> cutoff_json(Cutoff cutoff) {
    return cutoff == Cutoff::none ? std::nullopt : std::optional(cutoff_name(cutoff));
}

}  // namespace pnsim::report
