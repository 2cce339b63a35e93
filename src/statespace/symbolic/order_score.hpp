// Guesses how much work an order of the variables will cause, without building a diagram.
#pragma once

#include "net/structure/conservation.hpp"
#include "statespace/symbolic/hypergraph.hpp"
#include "statespace/symbolic/levels.hpp"

namespace pnsim::statespace::symbolic {

/// The weighted sums of variables that no event changes.
struct Flows {
    std::vector<net::Sparse<Tokens>> basis;
    std::vector<net::Sparse<Tokens>> positive;
    std::vector<double> range;  ///< for each variable, a guess at its most tokens
};

[[nodiscard]] Flows flows_of(const Encoding& encoding, Budget& budget);

/// The diagram must remember at each level what the levels above have added to each flow that goes on below. So the
/// logarithm of its width grows with the number of independent flows that cross the level, which is the idea of iRank
/// (Amparore, Ciardo, Donatelli and Miner, TACAS 2019). The work at a level is that width times the events that cross.
/// Returns the logarithm of the sum of that work. `groups` has the variables of each vertex.
[[nodiscard]] double order_score(const Hypergraph& graph, const LevelOrder& groups, const Flows& flows,
                                 const Arrangement& arrangement);

}  // namespace pnsim::statespace::symbolic
