// The outcomes and the notes that all methods share.
#include "markov/solution.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "markov/exact_figures.hpp"
#include "support/words.hpp"

namespace pnsim::markov {
namespace {

void note_counters(const CompiledNet& net, const MarkovNet& markov, Notes& notes) {
    std::vector<std::string> counters;
    for (PlaceId p = 0; p < net.shown_places(); ++p) {
        if (markov.dropped[p]) counters.push_back(quote(net.places[p].name));
    }
    if (counters.empty()) return;
    notes.push_back("Counters are left out of the state, so there is no mean or 'max' for " + listed(counters) + ".");
}

void note_missing_durations(const CompiledNet& net, const DurationLaws& durations, Notes& notes) {
    const auto is_missing = [&](const net::Statistic& asked) {
        return (asked.kind == net::Statistic::Kind::percentile || asked.kind == net::Statistic::Kind::within) &&
               durations.of(asked) == nullptr;
    };
    if (!std::ranges::any_of(net.statistics, is_missing)) return;
    const std::string why =
        durations.why_missing.empty() ? "Single tokens are not followed in a finite run" : durations.why_missing;
    notes.push_back(why + ", so percentile(...) and within(...) have no value. pnsim run gives them.");
}

}  // namespace

void Solution::conclude(const Fate& fate, const SolveOptions& options) {
    if (options.stop_when && !fate.finite) {
        options.stop_when->throw_error(
            fmt::format("the probability that it ever holds, or the net dies, is {:.6g}, so the "
                        "mean time to the end is infinite",
                        fate.ends),
            "Add `SolveOptions::until`, or change the condition");
    }
    results.finite = fate.finite;
    if (fate.finite) {
        results.outcome = options.until && fate.ends < 1 - 1e-12 ? Outcome::horizon : Outcome::finished;
        if (results.outcome == Outcome::horizon && fate.ends > 0) {
            results.notes.push_back(
                fmt::format("The run ends before the horizon with probability {:.10g}.", fate.ends));
        }
    } else if (fate.closed_classes > 1) {
        results.notes.push_back(fmt::format(
            "The net settles for good in one of {} sets of markings; the figures weigh each by its probability.{}",
            fate.closed_classes, fate.ends > 0 ? fmt::format(" It dies with probability {:.10g}.", fate.ends) : ""));
    }
}

void Solution::cut_short(const CutShort& limit) {
    results.partial = true;
    results.partial_cause = limit.note().diagnostic().cause;
    results.outcome = Outcome::imprecise;
    results.notes.push_back(limit.note());
}

void Solution::declare_unstable(const CoreNet& net, const std::vector<PlaceId>& places, std::string grounds) {
    results.outcome = Outcome::unstable;
    for (const PlaceId place : places) results.unstable.push_back(net.places[place].name);
    results.notes.emplace_back(std::move(grounds));
    rewards.reset();
}

void Solution::note_truncation(const CoreNet& net, const std::vector<PlaceId>& places, Tokens level,
                               double boundary_mass) {
    results.notes.push_back(
        fmt::format("The chain was cut off at {} tokens in {}, which also limits 'max'. The probability near "
                    "that edge is {:.2g}.",
                    level, listed_places(net, places), boundary_mass));
}

std::size_t count_of_intervals(double until, double every) {
    return static_cast<std::size_t>(std::ceil(until * (1 - 1e-12) / every));
}

std::string grounds_of_instability(const CoreNet& net, const std::vector<PlaceId>& places, Tokens level, double gain) {
    return fmt::format(
        "Nothing changes from {} token{} in {} on, and there {} gains {:.6g} per unit of time on average, so it has no "
        "steady state.",
        level, level == 1 ? "" : "s", listed_places(net, places), listed_places(net, {places.front()}), gain);
}

Results results_of(const CompiledNet& net, const MarkovNet& markov, const SolveOptions& options, Solution solution,
                   const Reporter& reporter) {
    const auto report = [&](const Rewards& found, const DurationLaws& durations, Results& into) {
        reporter ? reporter(markov.dropped, found, into) : report_rewards(net, markov.dropped, found, durations, into);
    };
    std::optional<Rewards>& rewards = solution.rewards;
    if (rewards) {
        note_counters(net, markov, solution.results.notes);
        note_missing_durations(net, solution.durations, solution.results.notes);
    } else {
        rewards.emplace(net);
        rewards->max_tokens = solution.max_tokens.empty() ? net.initial_marking() : solution.max_tokens;
        rewards->pair_with(*rewards,
                           [](ValueWithError& amount, const ValueWithError&) { amount.value = net::not_a_number; });
    }
    report(*rewards, solution.durations, solution.results);
    for (std::size_t i = 0; i < solution.intervals.size(); ++i) {
        Results part{.finite = true};
        report(solution.intervals[i], {}, part);
        const auto start_of = [&](std::size_t n) {
            return n < solution.intervals.size() ? static_cast<double>(n) * *options.every : *options.until;
        };
        solution.results.intervals.push_back({start_of(i), start_of(i + 1), std::move(static_cast<Breakdown&>(part))});
    }
    return std::move(solution.results);
}

}  // namespace pnsim::markov
