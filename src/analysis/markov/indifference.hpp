#pragma once

#include "analysis/packing.hpp"

namespace pnsim::analysis {

/// Whether each transition of a Markov net does the same in the two markings, at the same rate or chance, or would if
/// other places let it fire. `far` has far more tokens in some places.
[[nodiscard]] bool treats_alike(const CompiledNet& net, const Marking& near, const Marking& far);

}  // namespace pnsim::analysis
