// What the arcs of a net say about it, without a search of its markings. docs/guides/structure.md has the definitions.
#pragma once

#include <cstdint>
#include <stop_token>

#include "pnsim/model/net.hpp"
#include "pnsim/results/structure.hpp"

namespace pnsim {

struct StructureOptions {
    /// For the siphons, for the traps and for each linear property, in steps. The default is a few seconds for each.
    std::uint64_t most_work = 1'000'000'000;
    std::stop_token stop;
};

/// Throws Error for a bad model.
[[nodiscard]] Structure structure(const Net& net, const StructureOptions& options = {});

}  // namespace pnsim
