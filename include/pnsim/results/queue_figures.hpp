// What the formulas give for a queue. docs/exact.md defines each figure.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace pnsim {

/// A figure is absent where it does not apply or has no formula, and in an unstable queue.
struct QueueMeans {
    std::optional<double> utilization;   ///< of each server
    std::optional<double> throughput;    ///< of those who are served to the end
    std::optional<double> p_wait;        ///< of those let in
    std::optional<double> p_loss;        ///< of all arrivals: turned away, or giving up
    std::optional<double> population;    ///< L
    std::optional<double> queue_length;  ///< Lq
    std::optional<double> sojourn;       ///< W, of those let in
    std::optional<double> waiting_time;  ///< Wq, likewise
    std::optional<double> within;        ///< the share of them whose service starts within the time asked for
};

struct QueueFigures {
    std::string notation;
    bool stable = true;
    double load = 0;  ///< the arrival rate times the mean service time
    QueueMeans all;
    std::vector<QueueMeans> classes;   ///< if there are several, highest priority first
    std::vector<double> distribution;  ///< the share of time with 0, 1, 2, ... customers, where it is known
    std::vector<std::string> notes;
};

}  // namespace pnsim
