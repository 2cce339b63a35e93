// What each method hands back, from which the report is derived.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "markov/durations/duration_law.hpp"
#include "markov/rewards.hpp"
#include "pnsim/analysis/solve.hpp"

namespace pnsim::markov {

/// How a net goes on or ends.
struct Fate {
    bool finite = false;  ///< the figures are of whole runs
    double ends = 0;      ///< the probability that it dies or meets its condition
    std::size_t closed_classes = 1;
};

/// The answer of one method.
struct Solution {
    /// Sets the outcome of a solution that is complete. Throws Error if the stop condition may never hold.
    void conclude(const Fate& fate, const SolveOptions& options);
    /// Marks it as partial. The rewards are left as they are.
    void cut_short(const CutShort& limit);
    void declare_unstable(const CoreNet& net, const std::vector<PlaceId>& places, std::string grounds);
    void note_truncation(const CoreNet& net, const std::vector<PlaceId>& places, Tokens level, double boundary_mass);

    Results results;                 ///< without the figures
    std::optional<Rewards> rewards;  ///< none if there are no figures
    std::vector<Rewards> intervals;  ///< those of `SolveOptions::every`
    DurationLaws durations;
    Marking max_tokens;  ///< the most that were seen, in case there are no rewards; it may be empty
};

/// The number of intervals that `SolveOptions::every` cuts a run into.
[[nodiscard]] std::size_t count_of_intervals(double until, double every);

/// The sentence that says why places that are saturated from `level` on have no steady state.
[[nodiscard]] std::string grounds_of_instability(const CoreNet& net, const std::vector<PlaceId>& places, Tokens level,
                                                 double gain);

/// Turns rewards into figures, in place of report_rewards. It is also told which counters were left out of the chain.
using Reporter = std::function<void(const std::vector<bool>& dropped, const Rewards&, Results&)>;

/// Derives the report.
[[nodiscard]] Results results_of(const CompiledNet& net, const MarkovNet& markov, const SolveOptions& options,
                                 Solution solution, const Reporter& reporter = {});

}  // namespace pnsim::markov
