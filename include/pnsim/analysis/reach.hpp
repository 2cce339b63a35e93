// The markings that a net can reach, and what they say about it. docs/reachability.md has the rules.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>

#include "pnsim/model/net.hpp"
#include "pnsim/results/reachability.hpp"

namespace pnsim {

struct SearchLimits {
    std::uint64_t most_states = UINT64_MAX;
    std::optional<std::uint64_t> most_bytes;  ///< by default three quarters of the machine's memory
    unsigned threads = 0;                     ///< all cores; the answer does not depend on it
    std::stop_token stop;
    std::function<void(std::uint64_t states)> progress;
};

struct ReachOptions {
    bool plain = false;       ///< ignore all timing and priorities, and fire a hold in one step
    bool count_only = false;  ///< no verdicts, and so no edges in memory
    std::optional<Expression> find;
    std::optional<Expression> assertion;
    std::size_t states_to_draw = 0;  ///< how many to put in Reachability::graph
    SearchLimits limits;
};

/// Throws Error for a bad model, and for one whose marking is not its whole state.
[[nodiscard]] Reachability reach(const Net& net, const ReachOptions& options = {});

}  // namespace pnsim
