// `reach` for a net whose delays rule some firings out. docs/guides/time.md has the rules.
#pragma once

#include "statespace/logic/questions.hpp"
#include "statespace/timed/clock_plan.hpp"

namespace pnsim::statespace::timed {

/// Whether the delays are not to be ignored, and one of them may be fixed or bounded. If none is, every firing sequence
/// of the untimed net can happen.
[[nodiscard]] bool is_in_time(const CoreNet& net, const ReachOptions& options);

/// Searches the state classes, and settles what they leave open by what holds for every timing.
[[nodiscard]] Reachability reach_in_time(const CoreNet& net, const Questions& questions, const ReachOptions& options,
                                         Clocks clocks);

}  // namespace pnsim::statespace::timed
