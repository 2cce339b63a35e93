// How much of a diagram can be drawn in layers without a long wait.
#pragma once

#include <cstddef>

#include "graphviz/diagram.hpp"

namespace pnsim::graphviz {

/// An edge is cut into a piece for each layer that it crosses, and the layout's time grows steeply with the pieces.
[[nodiscard]] bool is_quick_to_lay_out(const Diagram& diagram);
/// Sets the layout's attributes so that a large diagram is laid out faster, but less well.
void choose_effort(Diagram& diagram);

}  // namespace pnsim::graphviz
