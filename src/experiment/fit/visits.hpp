// The customers of a log, and what they show without any model: the servers, the waits and the sojourns.

#pragma once

#include <cmath>
#include <compare>
#include <cstdint>
#include <span>
#include <vector>

#include "pnsim/model/observations.hpp"
#include "pnsim/results/results.hpp"

namespace pnsim::fitting {

/// One customer. One who gave up has the moment of leaving as the start too.
struct Visit {
    double arrival = 0;
    double start = 0;
    double end = 0;
    bool is_served = true;

    auto operator<=>(const Visit&) const = default;
};

/// The customers in the order of their arrival. Throws Error if the log is impossible or too short.
[[nodiscard]] std::vector<Visit> visits_in(const QueueLog& log);

/// The largest round step of which all these moments are multiples, or 0. `second` is the length of a second, or 0.
[[nodiscard]] double step_of(std::span<const Visit> visits, double Visit::*moment, double second);

/// The number of servers that the log shows. What is doubtful about it goes into `notes`.
[[nodiscard]] std::uint64_t servers_of(std::span<const Visit> visits, Notes& notes);

/// The figures of durations that are in their order of time. The intervals come from ten batches, if each has ten.
[[nodiscard]] Durations summary_of(std::vector<double> durations);

}  // namespace pnsim::fitting
