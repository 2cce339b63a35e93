// Spreads one round of runs that make copies over the workers, within an allowance of effort.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "experiment/run/experiment.hpp"

namespace pnsim::experiment::splitting {

/// Calls `work(run, most, begins)` until every run has finished, one has failed, or the allowance is spent. It returns
/// the run's tally, whose effort it may raise to `most`. Some runs have far more copies than others, so those that are
/// not finished share what the others have left. Returns whether all finished without failing.
template <class Tally, class Work>
bool finish_round(Workers& workers, std::vector<Tally>& tallies, double allowance, const Work& work) {
    std::ranges::fill(tallies, Tally{});
    for (bool begins = true;; begins = false) {
        const auto open = static_cast<double>(std::ranges::count(tallies, false, &Tally::is_finished));
        const double left = allowance - static_cast<double>(sum_over(tallies, &Tally::effort));
        if (std::ranges::any_of(tallies, &Tally::has_failed)) return false;
        if (open == 0) return true;
        if (left <= std::max(0.0, allowance / 64) || workers.is_interrupted()) return false;
        const auto share = static_cast<std::uint64_t>(left / open) + 1;
        const auto go_on = [&](std::size_t run) {
            if (!tallies[run].is_finished) tallies[run] = work(run, tallies[run].effort + share, begins);
        };
        workers.for_each(tallies.size(), go_on, [&](std::size_t run, Archive& archive) { archive(tallies[run]); });
    }
}

}  // namespace pnsim::experiment::splitting
