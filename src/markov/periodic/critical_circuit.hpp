// The circuit that sets the pace of a timed marked graph.
#pragma once

#include <string>
#include <vector>

#include "markov/rewards.hpp"

namespace pnsim::markov {

/// The names of the transitions on the circuit with the most delay per token, in their order. `rewards` are those of
/// the steady state. The list is empty unless the net is a marked graph and that circuit explains its throughput.
[[nodiscard]] std::vector<std::string> critical_circuit_of(const CompiledNet& net, const Rewards& rewards);

}  // namespace pnsim::markov
