// The families of queues that have formulas.
#pragma once

#include "queueing/kendall.hpp"

namespace pnsim::queueing {

/// A distribution is listed until it is this small, or this long.
constexpr double min_listed_share = 1e-18;
constexpr std::size_t longest_list = 100'000;

/// Exponential service, or any where nobody waits.
void solve_birth_and_death(const Queue& queue, const Kendall& shape, QueueFigures& figures);
/// M/G/1, with or without classes.
void solve_single_server(const Queue& queue, const Kendall& shape, QueueFigures& figures);
/// M/M/1 with a fixed limit on the wait or the sojourn.
void solve_fixed_limit(const Queue& queue, const Kendall& shape, QueueFigures& figures);

/// Sets L, Lq, W and Wq, given the rate of those let in.
inline void apply_little(QueueMeans& means, long double admitted, long double waiting, long double in_service) {
    means.queue_length = static_cast<double>(waiting);
    means.population = static_cast<double>(waiting + in_service);
    means.waiting_time = static_cast<double>(waiting / admitted);
    means.sojourn = static_cast<double>((waiting + in_service) / admitted);
}

}  // namespace pnsim::queueing
