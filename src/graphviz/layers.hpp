// How much of a diagram can be drawn in layers without a long wait.
#pragma once

#include <cstddef>

#include "graphviz/diagram.hpp"

namespace pnsim::graphviz {

/// An edge is cut into a piece for each layer that it crosses, and the layout's time grows steeply with the pieces.
[[nodiscard]] bool is_quick_to_lay_out(const Diagram& diagram);
/// Trades beauty for time, if the diagram is large.
void choose_effort(Diagram& diagram);

}  // namespace pnsim::graphviz
