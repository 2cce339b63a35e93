// The figures that closed-form formulas give for a queue. docs/guides/exact.md defines each of them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pnsim/support/diagnostic.hpp"

namespace pnsim {

/// The mean figures of a queue, or of one class of its customers. A figure is absent if it does not apply, if it has no
/// formula, or if the queue is unstable.
struct QueueMeans {
    std::optional<double> utilization;   ///< of each server
    std::optional<double> throughput;    ///< of those who are served to the end
    std::optional<double> p_wait;        ///< the share of the admitted customers who wait
    std::optional<double> p_loss;        ///< of all arrivals: turned away, or giving up
    std::optional<double> population;    ///< L
    std::optional<double> queue_length;  ///< Lq
    std::optional<double> sojourn;       ///< W, of the admitted customers
    std::optional<double> waiting_time;  ///< Wq, of the admitted customers
    std::optional<double> within;        ///< the share of them whose service starts within the time asked for
};

/// Everything that is computed for one queue, which `notation` names in Kendall's notation.
struct QueueFigures {
    std::string notation;
    bool stable = true;
    double load = 0;  ///< the arrival rate times the mean service time
    QueueMeans all;
    std::vector<QueueMeans> classes;   ///< if there are several, highest priority first
    std::vector<double> distribution;  ///< the share of time with 0, 1, 2, ... customers, where it is known
    Notes notes;
};

}  // namespace pnsim
