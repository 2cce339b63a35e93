// A net rewritten so that its markings are the states of a Markov chain.
#pragma once

#include <algorithm>
#include <vector>

#include "net/semantics/compiled_net.hpp"
#include "statespace/explicit/packing.hpp"

namespace pnsim::markov {

using net::CompiledNet;
using net::CoreNet;
using net::infinity;
using net::Marking;
using net::none;
using net::Op;
using net::PlaceId;
using net::TransitionId;

/// A generalised stochastic Petri net (GSPN), in which every delay is exponential but for the general ones. Places and
/// transitions keep their indices, and those that stand for the phases of other delays come after them.
struct MarkovNet {
    CompiledNet net;
    std::size_t first_phase = 0;        ///< the places from this one on hold phases
    std::vector<bool> dropped;          ///< by place: a counter that is left out of the state
    std::vector<PlaceId> open;          ///< the other places for which no bound is known
    std::vector<TransitionId> general;  ///< those whose delays have no exponential phases, in rising order

    [[nodiscard]] bool is_general(TransitionId id) const { return std::ranges::binary_search(general, id); }
    /// The tokens in the open places.
    [[nodiscard]] Tokens level(const Marking& marking) const;
    /// Whether the net's condition holds, which ends a run.
    [[nodiscard]] bool stops_in(const Marking& marking) const;
};

/// With `has_horizon`, counters that a measure names stay in the state. Throws Error if more than the marking
/// and the general clocks decides what happens.
[[nodiscard]] MarkovNet markov_net(const CompiledNet& net, bool has_horizon);

/// The net with its stop condition as the guard of one more transition, so that its thresholds count with the others.
[[nodiscard]] CompiledNet with_condition_as_guard(CompiledNet net);

/// Throws the Error for a net that cannot be solved. `cause` follows the transition's name.
[[noreturn]] void refuse_to_solve(const net::Transition& transition, const std::string& cause);

}  // namespace pnsim::markov
