// A queue with its notation read and its numbers checked, and the families of queues that have formulas.
#pragma once

#include <cstdint>
#include <limits>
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

/// A distribution is listed until its probabilities are this small, or the list is this long.
constexpr double min_listed_share = 1e-18;
constexpr std::size_t longest_list = 100'000;

/// Solves a queue with exponential service, or with any service if nobody can wait.
void solve_birth_and_death(const Queue& queue, const Kendall& kendall, QueueFigures& figures);
/// Solves M/G/1, with or without priority classes.
void solve_single_server(const Queue& queue, const Kendall& kendall, QueueFigures& figures);
/// Solves M/M/1 with a fixed limit on the wait or on the sojourn time.
void solve_fixed_limit(const Queue& queue, const Kendall& kendall, QueueFigures& figures);

/// Solves the net of a queue with one class. Throws Error if `solve` cannot.
void solve_through_net(const Queue& queue, const Kendall& kendall, QueueFigures& figures);
/// Adds `within` to the figures of M/M/1 with priority classes, from a tagged customer of its net.
void add_within_by_class(const Queue& queue, const Kendall& kendall, QueueFigures& figures);

/// Sets L, Lq, W and Wq by Little's law, given the rate at which customers are admitted.
inline void apply_little(QueueMeans& means, long double admitted, long double waiting, long double in_service) {
    means.queue_length = static_cast<double>(waiting);
    means.population = static_cast<double>(waiting + in_service);
    means.waiting_time = static_cast<double>(waiting / admitted);
    means.sojourn = static_cast<double>((waiting + in_service) / admitted);
}

}  // namespace pnsim::queueing
