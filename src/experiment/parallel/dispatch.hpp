// Deals the points of a sweep out to threads and ranks.
#pragma once

#include <functional>
#include <vector>

#include "experiment/sweep/evaluator.hpp"

namespace pnsim::experiment {

/// Points to take in turn, until one meets the goals.
struct Job {
    std::size_t begin = 0;
    std::size_t end = 0;
};

/// Both are called on the calling thread of rank 0.
struct Receiver {
    std::function<void(std::size_t, SweepPoint)> take;
    std::function<void()> tick;  ///< several times a second
};

/// Does rank 0's jobs, unless it is asked to stop. If points fail, it lets those that have begun finish, and throws the
/// error of the first.
void dispatch(std::vector<Job> jobs, Evaluator& evaluator, const SweepOptions& options, const Receiver& receiver);

}  // namespace pnsim::experiment
