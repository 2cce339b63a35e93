// A net rewritten so that its markings are the states of a Markov chain.
#pragma once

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

/// A generalised stochastic Petri net (GSPN), in which every delay is exponential. Places and transitions keep their
/// indices, and those that stand for the phases of other delays come after them.
struct MarkovNet {
    CompiledNet net;
    std::vector<bool> dropped;  ///< by place: a counter that is left out of the state
    std::vector<PlaceId> open;  ///< the other places for which no bound is known

    /// The tokens in the open places.
    [[nodiscard]] Tokens level(const Marking& marking) const;
    /// Whether the net's condition holds, which ends a run.
    [[nodiscard]] bool stops_in(const Marking& marking) const;
};

/// With `has_horizon`, counters that a measure names stay in the state. Throws Error if the net is not Markovian.
[[nodiscard]] MarkovNet markov_net(const CompiledNet& net, bool has_horizon);

}  // namespace pnsim::markov
