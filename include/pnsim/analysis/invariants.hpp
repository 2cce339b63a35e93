// Weighted sums of tokens that no firing changes, and numbers of firings that change no place.
#pragma once

#include <cstdint>
#include <stop_token>

#include "pnsim/model/net.hpp"
#include "pnsim/results/invariants.hpp"

namespace pnsim {

struct InvariantOptions {
    /// For each of the three searches, in steps. The default is a few seconds and at most about a gigabyte.
    std::uint64_t most_work = 1'000'000'000;
    std::stop_token stop;
};

/// Throws Error for a bad model.
[[nodiscard]] Invariants invariants(const Net& net, const InvariantOptions& options = {});

}  // namespace pnsim
