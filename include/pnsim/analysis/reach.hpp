// The markings that a net can reach, and what they say about it. docs/guides/reachability.md has the rules.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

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

    bool untimed = false;  ///< ignore the delays, but keep precedence and holds
    /// Keep the edges of a large net that has a deadlock, so that every level of liveness is decided.
    bool all_levels = false;
    /// Holds in the markings in which the net is meant to end. It replaces the net's own and those of a workflow net.
    std::optional<Expression> final_markings;
    std::vector<std::string> formulas;  ///< in CTL
    /// These are given the states and the edges as CSV, piece by piece.
    std::function<void(std::string_view)> write_states;
    std::function<void(std::string_view)> write_edges;
    /// By default both methods take turns, and the first to finish answers. A limit on states, and the two functions
    /// above, need the explicit search.
    SearchMethod method = SearchMethod::automatic;
};

/// Throws Error for a bad model, and for one whose marking is not its whole state.
[[nodiscard]] Reachability reach(const Net& net, const ReachOptions& options = {});

}  // namespace pnsim
