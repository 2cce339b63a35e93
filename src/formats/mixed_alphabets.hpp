// What a reader does about two names that look the same in print. If a name comes into being by its mere use, one of
// the two is a slip of the keyboard and the file is refused. If the file declares both, they are two, and a note says
// so.
#pragma once

#include <string>
#include <vector>

#include "pnsim/model/machine.hpp"
#include "pnsim/model/net.hpp"

namespace pnsim::formats {

/// Which of a machine's names its form lists apart from the moves.
enum class Declared : std::uint8_t { nothing, states, states_and_inputs };

void check_look_alikes(Machine& machine, Declared declared, const SourcePosition& source);

/// The Builder has refused those that are not declared.
void note_look_alikes(Net& net);

}  // namespace pnsim::formats
