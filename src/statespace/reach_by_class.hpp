// Explores a net whose customers have classes, by exploring its unfolding.
#pragma once

#include "net/semantics/compiled_net.hpp"
#include "pnsim/analysis/reach.hpp"

namespace pnsim::statespace {

/// `net` is `model` compiled. Throws Error if the numbers of each class are not its whole state.
[[nodiscard]] Reachability reach_by_class(const Net& model, const net::CompiledNet& net, const ReachOptions& options);

}  // namespace pnsim::statespace
