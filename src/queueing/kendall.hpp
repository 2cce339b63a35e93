// A queue with its notation read and its numbers checked.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "pnsim/analysis/queue.hpp"

namespace pnsim::queueing {

/// The fields of Kendall's notation A/S/c/K/N, with the rates and times of each class of customers.
struct Kendall {
    static constexpr std::int64_t endless = std::numeric_limits<std::int64_t>::max();

    /// The arrival rate of one priority class, and the mean and standard deviation of its service time.
    struct Class {
        double rate = 0;
        double mean = 0;
        double sd = 0;
    };

    /// Throws Error if the notation is bad, or a number is missing or out of range.
    explicit Kendall(const Queue& queue);

    char service = 'M';
    std::int64_t servers = 1;
    std::int64_t room = endless;  ///< for all who are inside
    std::int64_t population = endless;
    std::vector<Class> classes;
};

}  // namespace pnsim::queueing
