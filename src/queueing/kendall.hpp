// A queue with its notation read and its numbers checked.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "pnsim/analysis/queue.hpp"

namespace pnsim::queueing {

struct Kendall {
    static constexpr std::int64_t endless = std::numeric_limits<std::int64_t>::max();

    struct Class {
        double rate = 0;
        double mean = 0;
        double sd = 0;
    };

    /// Throws Error.
    explicit Kendall(const Queue& queue);

    char service = 'M';
    std::int64_t servers = 1;
    std::int64_t room = endless;  ///< for all who are inside
    std::int64_t population = endless;
    std::vector<Class> classes;
};

}  // namespace pnsim::queueing
