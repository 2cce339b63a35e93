// What an HTML page shows beside the figures: a timeline, a replay, histograms and the bottleneck.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "pnsim/results/picture.hpp"
#include "pnsim/results/results.hpp"
#include "pnsim/results/sweep.hpp"
#include "pnsim/support/diagnostic.hpp"

namespace pnsim {

/// Tokens over time from the initial marking, as means over slices of equal length.
struct Timeline {
    /// One line of the timeline, with a value for each slice.
    struct Curve {
        std::string name;
        std::vector<double> first_run;
        /// The mean over the runs that lasted until that slice.
        std::vector<double> mean;
    };

    double slice = 0;
    double warmup = 0;
    std::uint64_t runs = 0;
    std::vector<Curve> curves;
};

/// The first firings of the first run. Indices are into the two lists of names.
struct Replay {
    /// The new number of tokens in a place.
    struct Level {
        std::size_t place = 0;
        std::int64_t tokens = 0;
        std::vector<std::int64_t> by_class;  ///< empty unless they are customers with classes
    };
    /// An entry of the future-event list.
    struct Event {
        double time = 0;
        std::size_t transition = 0;
        std::int64_t clocks = 0;  ///< 0 if it is immediate
    };
    /// One firing, and the state after it.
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
    std::vector<std::string> classes;
};

/// What a page says about the model beside its figures: what they are measured in, and what they count.
struct Captions {
    /// What a number is. Times and rates are in the model's unit.
    enum class Quantity : std::uint8_t { unknown, share, time, rate };
    /// The values of a figure that its reader would prefer.
    enum class Better : std::uint8_t { unknown, higher, lower };

    /// A measure of the model.
    struct Measure {
        std::string definition;
        std::string meaning;  ///< in plain words; empty unless the definition is a single statistic
        Quantity quantity = Quantity::unknown;
        Better better = Better::unknown;
    };

    std::map<std::string, Measure> measures;
    std::map<std::string, Quantity> parameters;  ///< those whose use shows them to be times or rates
    /// The transitions that move several customers in one firing, with their number, or 0 if that varies.
    std::map<std::string, std::int64_t> batch_sizes;
    std::set<std::string> places_of_batches;  ///< one of their tokens may carry several customers
    std::vector<std::string> sinks;           ///< the transitions by which tokens leave the net
    bool has_clock_times = false;             ///< moments are written as 08:30
};

/// Whether a set of results meets a goal such as "service_level >= 80%".
struct GoalResults {
    std::string goal;  ///< as it was written
    std::string measure;
    double bound = 0;
    bool is_lower_bound = false;
    GoalVerdict verdict = GoalVerdict::undecided;
    std::vector<GoalVerdict> by_interval;
};

/// The pictures and the data for charts that go with a set of results. A page leaves out the parts that are empty.
struct Illustrations {
    std::vector<DurationHistogram> histograms;
    Timeline timeline;
    Replay replay;
    Picture net;  ///< from `draw_load`
    Notes notes;
    Captions captions;
    std::vector<GoalResults> goals;  ///< from `judge_goals`
};

/// The place or transition that delays the customers most.
struct Bottleneck {
    /// The evidence for it: unbounded growth, the highest utilisation or the longest wait.
    enum class Sign : std::uint8_t { growth, utilization, wait };

    Sign sign = Sign::utilization;
    std::optional<std::size_t> transition;  ///< indices into the results; one of the two is set
    std::optional<std::size_t> place;
    std::string name;
    Estimate figure;
    /// The other candidates whose confidence intervals overlap its own, or the other places that grow.
    std::vector<std::string> rivals;
};

/// Returns a place that grows without bound, or else the server or pool with the highest utilisation, or else the queue
/// with the longest wait.
[[nodiscard]] std::optional<Bottleneck> bottleneck_of(const Results& results);
/// Returns the utilisation of each transition's server, including the work of the transitions that share it. A
/// transition that serves nobody, or whose capacity is not known, has none.
[[nodiscard]] std::vector<std::optional<Estimate>> loads_of(const Results& results);
/// Returns the indices of the pools that customers wait for, except those whose utilisation equals that of a
/// transition.
[[nodiscard]] std::vector<std::size_t> shared_pools_of(const Results& results);
/// Returns the indices of the places where customers wait, even if they are also served there. If there are none, it
/// returns the places of the flows. If there are no flows, it returns every place that tokens leave.
[[nodiscard]] std::vector<std::size_t> queues_of(const Results& results);

}  // namespace pnsim
