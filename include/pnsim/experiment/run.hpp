#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "pnsim/model/net.hpp"
#include "pnsim/results/results.hpp"

namespace pnsim {

struct Progress {
    std::string_view stage;  ///< such as "warming up"
    std::uint64_t firings = 0;
    std::optional<double> share;  ///< of the work that now seems needed
};

struct StopAfter {
    std::string transition;
    std::uint64_t firings = 0;
};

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

    /// How many finite runs; for the steady state, how many at least.
    std::optional<std::uint64_t> replications;
    /// The time to drop from each finite run; for the steady state, how much at least.
    double warmup = 0;
    double step = 0;  ///< a fixed step of time, or 0 to move from event to event
    std::uint64_t seed = 1;
    unsigned threads = 0;  ///< 0: all cores. The figures do not depend on it.

    /// Told of every firing of the first run, in order, on the calling thread.
    std::function<void(double time, const std::string& transition)> trace;
    /// Called now and then, on the calling thread.
    std::function<void(const Progress&)> progress;
    /// On request, `run` soon returns what is known so far, marked as partial.
    std::stop_token stop;
};

/// Simulates the net and estimates its figures. Throws Error for a bad model or bad options.
[[nodiscard]] Results run(const Net& net, const RunOptions& options = {});

}  // namespace pnsim
