// Estimates the figures of a net by simulation. docs/background/statistics.md explains the methods.

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>

#include "pnsim/model/net.hpp"
#include "pnsim/results/results.hpp"

namespace pnsim {

class Ranks;

/// How far a run or a sweep has got.
struct Progress {
    std::string_view stage;  ///< such as "warming up"
    std::uint64_t firings = 0;
    std::optional<double> share;  ///< the fraction done of the work that now seems needed
};

/// Ends a run when the transition has fired that many times.
struct StopAfter {
    std::string transition;
    std::uint64_t firings = 0;
};

/// A customer that leaves a flow. The names are valid only during the callback.
struct Departure {
    std::string_view flow;
    std::string_view entrance;  ///< empty for one that may have been there from the start
    std::string_view exit;
    double arrived = 0;
    double left = 0;
    double sojourn = 0;
    std::uint64_t id = 0;  ///< the customers of a run are numbered from 1 as they come
    /// The part of the sojourn that was spent waiting, if the flow has a Wq and that is known of each customer.
    std::optional<double> wait;
    std::string_view customer_class;     ///< empty if the net has no classes
    std::span<const double> attributes;  ///< in the order of Net::attributes, from before the exit's assignments
};

/// What to simulate, and how precisely. The defaults estimate the steady state.
struct RunOptions {
    static constexpr std::uint64_t default_budget = 300'000'000;

    double precision = 0.01;  ///< the relative half-width at which to stop
    double confidence = 0.95;
    /// The most firings of all runs together. The default does not cut short a run that `until` or `firings` ends.
    std::optional<std::uint64_t> budget;

    // Any of these four makes the runs finite; the first that is reached ends a run.
    std::optional<double> until;
    std::optional<StopAfter> stop_after;
    std::optional<Expression> stop_when;
    std::optional<std::uint64_t> firings;

    /// The number of finite runs. For the steady state, it is the least number of runs.
    std::optional<std::uint64_t> replications;
    /// The time discarded from the start of each finite run. For the steady state, it is the least warm-up.
    double warmup = 0;
    double step = 0;  ///< a fixed step of time, or 0 to move from event to event
    /// Also give the figures for each interval of this length. It needs `until`.
    std::optional<double> every;
    std::uint64_t seed = 1;
    unsigned threads = 0;  ///< 0: all cores. The figures do not depend on it.

    /// Is called for every firing of the first run, in order, on the calling thread.
    std::function<void(double time, const std::string& transition)> trace;
    /// Is called likewise for every customer that leaves a flow.
    std::function<void(const Departure&)> departure;
    /// Called now and then, on the calling thread.
    std::function<void(const Progress&)> progress;
    /// On request, `run` soon returns what is known so far, marked as partial.
    std::stop_token stop;

    bool histograms = false;  ///< also make histograms of the main sojourns and waits
    /// The processes that share the runs. `threads` then applies to each, and defaults to its share of its machine.
    Ranks* ranks = nullptr;
    /// If `departure` is set, this is called after it for each customer who never left. `exit` is empty, and `left`,
    /// `sojourn` and `wait` are as they stood when the run ended.
    std::function<void(const Departure&)> still_inside;
};

/// Simulates the net and estimates its figures. Throws Error for a bad model or bad options.
[[nodiscard]] Results run(const Net& given, const RunOptions& options = {});

/// A fixed step of about a tenth of the mean time between firings of the most frequent transition, in a short run.
[[nodiscard]] double automatic_step(const Net& given, std::uint64_t seed = 1);

}  // namespace pnsim
