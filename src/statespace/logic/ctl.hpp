// Checks a CTL formula on a state space.
#pragma once

#include "statespace/logic/ctl_formula.hpp"
#include "statespace/logic/proofs.hpp"
#include "statespace/logic/state_space.hpp"

namespace pnsim::statespace {

/// Whether the formula holds in the initial state, with a path or a lasso where one shows that. Paths are maximal: they
/// are infinite, or end in a dead marking. The answer is unknown if it depends on what the search has not seen, or on
/// branching that the space does not preserve.
[[nodiscard]] Reachability::Formula check_ctl(const StateSpace& space, const CtlFormula& formula, const Proofs& proofs);

}  // namespace pnsim::statespace
