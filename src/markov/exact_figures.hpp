// Turns the expected rewards of a chain into the figures of a report.
#pragma once

#include "markov/durations/duration_law.hpp"
#include "markov/rewards.hpp"
#include "pnsim/results/results.hpp"

namespace pnsim::markov {

/// Fills in the flows, places, transitions and measures, for a finite run or the steady state as `results.finite` says.
/// If the rewards are not numbers, the report has only names.
void report_rewards(const CompiledNet& net, const std::vector<bool>& dropped, const Rewards& rewards,
                    const DurationLaws& durations, Results& results);

}  // namespace pnsim::markov
