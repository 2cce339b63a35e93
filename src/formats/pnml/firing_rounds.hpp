// PetriObjModel fires in rounds: every transition that can start does so, and then every firing that is due ends, even
// one of delay 0. By our own rules a start may follow at once on any one end. The two differ only where the order in
// which tokens arrive decides a conflict, which Petri net theory calls confusion.
#pragma once

#include <cstddef>
#include <vector>

#include "pnsim/model/net.hpp"

namespace pnsim::formats {

/// Each set of two or more transitions that need the very same tokens and have no other rival, in the order of the net.
[[nodiscard]] std::vector<std::vector<std::size_t>> free_choices(const Net& net);

/// Adds the nodes that keep the rounds, if the net has confusion that they would settle. Returns whether it did.
bool fire_in_rounds(Net& net);

}  // namespace pnsim::formats
