// PetriObjModel fires in rounds: every transition that can start does so, and then every firing that is due ends, even
// one of delay 0. By our own rules a start may follow at once on any one end. The two differ only where the order in
// which tokens arrive decides a conflict, which Petri net theory calls confusion.
#pragma once

#include <cstddef>
#include <vector>

#include "pnsim/model/net.hpp"

namespace pnsim::formats {

/// The free-choice conflicts: each set of two or more transitions that need exactly the same tokens and compete with no
/// other. They are in the order of the net.
[[nodiscard]] std::vector<std::vector<std::size_t>> free_choices(const Net& net);

/// Adds nodes that enforce firing in rounds, if the net has confusion that rounds would resolve. Returns whether it
/// did.
bool fire_in_rounds(Net& net);

}  // namespace pnsim::formats
