// Represents a finite-state machine as ordinary places and transitions.
#pragma once

#include <cstddef>
#include <map>
#include <string>

#include "pnsim/model/machine.hpp"
#include "pnsim/model/net.hpp"

namespace pnsim::net {

/// Returns a module with a place for each state, input and output. A step is three firings: `take.x` latches an input,
/// `step` lets the delay pass, and the move `z.x` changes the state and emits the output. A large machine has more
/// firings on each side of the move. Throws Error unless the machine is deterministic.
[[nodiscard]] Net module_for(const Machine& given);

/// Where the transitions of one machine are in the flat net.
struct MachineInstance {
    std::size_t first = 0;  ///< they have the indices from `first` up to, but not including, `last`
    std::size_t last = 0;
    bool is_guarded = false;
};

/// Gives the machines' immediate transitions priorities that make each read its inputs in the order in which they came.
/// These are tuples of `first_criterion`, the machine's rank, and `waited` or 1.
void rank_machines(Net& net, const std::map<std::string, MachineInstance>& machines, std::size_t first_criterion);

}  // namespace pnsim::net
