// Machines and Graphviz. These are in the library pnsim::graphviz.
#pragma once

#include <string>

#include "pnsim/graphviz/draw.hpp"
#include "pnsim/model/machine.hpp"

namespace pnsim {

/// A machine from DOT as LearnLib and AALpy write it. Throws Error for what it cannot read. For a file, give it to
/// the loader: load_machine("learned.dot", {.read_dot = pnsim::read_dot}).
[[nodiscard]] Machine read_dot(const std::string& text, const SourcePosition& source);

/// The state diagram. As DOT it is the same as from write_machine, and so can be read again.
[[nodiscard]] Picture draw(const Machine& machine, PictureFormat format, const DrawOptions& options = {});

}  // namespace pnsim
