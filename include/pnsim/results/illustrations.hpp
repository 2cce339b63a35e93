// What a page shows beside the figures.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pnsim/results/picture.hpp"
#include "pnsim/results/results.hpp"

namespace pnsim {

/// Tokens over time from the initial marking, as means over slices of equal length.
struct Timeline {
    struct Curve {
        std::string name;
        std::vector<double> first_run;
        std::vector<double> mean;  ///< of the runs that lasted so long
    };

    double slice = 0;
    double warmup = 0;
    std::uint64_t runs = 0;
    std::vector<Curve> curves;
};

/// The first firings of the first run. Indices are into the two lists of names.
struct Replay {
    struct Level {
        std::size_t place = 0;
        std::int64_t tokens = 0;
    };
    struct Event {
        double time = 0;
        std::size_t transition = 0;
        std::int64_t clocks = 0;  ///< 0 if it is immediate
    };
    struct Step {
        double time = 0;
        std::optional<std::size_t> fired;  ///< nothing in the first step, which sets the initial marking
        std::vector<Level> changes;
        std::vector<Event> future;  ///< the head of the future-event list
        std::size_t later = 0;      ///< the events beyond those
    };

    std::vector<std::string> places;
    std::vector<std::string> transitions;
    std::vector<Step> steps;
};

/// A page leaves out the parts that are empty.
struct Illustrations {
    std::vector<DurationHistogram> histograms;
    Timeline timeline;
    Replay replay;
    Picture net;  ///< from `draw_load`
    std::vector<std::string> notes;
};

/// What holds the customers up most.
struct Bottleneck {
    enum class Sign : std::uint8_t { growth, utilization, wait };

    Sign sign = Sign::utilization;
    std::optional<std::size_t> transition;  ///< indices into the results; one of the two is set
    std::optional<std::size_t> place;
    std::string name;
    Estimate figure;
    std::vector<std::string> rivals;  ///< those that the intervals cannot tell from it
};

/// The place that grows without bound; else the server or pool with the highest utilisation; else the longest wait.
[[nodiscard]] std::optional<Bottleneck> bottleneck_of(const Results& results);
/// The utilisation of each transition that is a server, with those that share it. Nothing for a source, or where the
/// capacity is not known.
[[nodiscard]] std::vector<std::optional<Estimate>> loads_of(const Results& results);
/// The pools that customers wait for, but for those whose utilisation is that of one transition.
[[nodiscard]] std::vector<std::size_t> shared_pools_of(const Results& results);
/// Where customers wait, if only for a server in the same place; without such places, those of the flows, or else all
/// that tokens leave.
[[nodiscard]] std::vector<std::size_t> queues_of(const Results& results);

}  // namespace pnsim
