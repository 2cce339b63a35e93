// Fits distributions to observed durations, and a queue to its log. docs/reference/fit.md explains the methods.

#pragma once

#include <cstdint>
#include <functional>
#include <stop_token>

#include "pnsim/experiment/run.hpp"
#include "pnsim/model/observations.hpp"
#include "pnsim/results/fit.hpp"

namespace pnsim {

/// How the work is done. The seed, the progress and the stop token concern the simulation of a fitted queue.
struct FitOptions {
    std::uint64_t seed = 1;
    unsigned threads = 0;  ///< 0: all cores. The figures do not depend on it.
    std::function<void(const Progress&)> progress;
    std::stop_token stop;
};

// Both throw Error if the observations are fewer than five, or impossible, as a negative duration is.

/// Fits each family of distributions by maximum likelihood, and ranks them.
[[nodiscard]] DurationFit fit(const ObservedDurations& durations, const FitOptions& options = {});
/// Finds the servers, the arrivals and the service, and simulates that model for comparison with the log.
[[nodiscard]] LogFit fit(const QueueLog& log, const FitOptions& options = {});

}  // namespace pnsim
