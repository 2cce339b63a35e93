// Handles two names in a file that look the same in print. If a name is created just by being used, one of the two is
// taken for a typing error and the file is refused. If the file declares both, they stay distinct, with a note.
#pragma once

#include <string>
#include <vector>

#include "pnsim/model/machine.hpp"
#include "pnsim/model/net.hpp"

namespace pnsim::formats {

/// The names of a machine that its format declares separately from the moves.
enum class Declared : std::uint8_t { nothing, states, states_and_inputs };

void check_look_alikes(Machine& machine, Declared declared, const SourcePosition& source);

/// Adds a note on declared look-alikes. The Builder has already refused those that are not declared.
void note_look_alikes(Net& net);

}  // namespace pnsim::formats
