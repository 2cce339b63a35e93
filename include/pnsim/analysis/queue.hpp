// The classical queues: their formulas, and the nets that they stand for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pnsim/results/queue_figures.hpp"

namespace pnsim {

struct Queue {
    /// Kendall's M/B/c[/K[/N]], with +M for exponential patience or +D for a fixed limit.
    std::string notation;
    /// Several values are priority classes, highest first; a single mean or sd serves them all. With a finite
    /// population the rate is that of each customer who is outside.
    std::vector<double> arrival_rates;
    std::vector<double> service_means;
    std::vector<double> service_sds;
    bool preemptive = false;
    std::optional<double> patience_mean;
    std::optional<double> max_wait;
    std::optional<double> max_sojourn;
    std::optional<double> within;
};

/// Uses a formula, or else solves the queue's net. Throws Error for bad numbers, and if neither can be done.
[[nodiscard]] QueueFigures solve_queue(const Queue& queue);

/// The queue as a net in .pn text, for `read_net`. It need not have a formula. A general service time becomes a gamma.
[[nodiscard]] std::string queue_as_text(const Queue& queue);

}  // namespace pnsim
