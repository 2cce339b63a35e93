// The families of queues that have formulas.
#pragma once

#include "queueing/kendall.hpp"

namespace pnsim::queueing {

/// A distribution is listed until its probabilities are this small, or the list is this long.
constexpr double min_listed_share = 1e-18;
constexpr std::size_t longest_list = 100'000;

/// Solves a queue with exponential service, or with any service if nobody can wait.
void solve_birth_and_death(const Queue& queue, const Kendall& kendall, QueueFigures& figures);
/// Solves M/G/1, with or without priority classes.
void solve_single_server(const Queue& queue, const Kendall& kendall, QueueFigures& figures);
/// Solves M/M/1 with a fixed limit on the wait or on the sojourn time.
void solve_fixed_limit(const Queue& queue, const Kendall& kendall, QueueFigures& figures);

/// Sets L, Lq, W and Wq by Little's law, given the rate at which customers are admitted.
inline void apply_little(QueueMeans& means, long double admitted, long double waiting, long double in_service) {
    means.queue_length = static_cast<double>(waiting);
    means.population = static_cast<double>(waiting + in_service);
    means.waiting_time = static_cast<double>(waiting / admitted);
    means.sojourn = static_cast<double>((waiting + in_service) / admitted);
}

}  // namespace pnsim::queueing
