// Deals the points of a sweep out to threads and ranks.
#pragma once

#include <functional>
#include <vector>

#include "experiment/sweep/evaluator.hpp"

namespace pnsim::experiment {

/// A range of points, which are evaluated in order until one meets the goals.
struct Job {
    std::size_t begin = 0;
    std::size_t end = 0;
    int stage = 0;  ///< see Evaluator::evaluate
};

/// The callbacks that receive finished points. Both are called on the calling thread of rank 0.
struct Receiver {
    std::function<void(std::size_t, SweepPoint)> take;
    std::function<void()> tick;  ///< called several times a second
};

/// Evaluates the jobs that rank 0 was given, until it is asked to stop. If a point fails, those that have begun finish,
/// and the error of the lowest failed point is thrown.
void dispatch(std::vector<Job> jobs, Evaluator& evaluator, const SweepOptions& options, const Receiver& receiver);

}  // namespace pnsim::experiment
