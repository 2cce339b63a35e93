// The results of simulating or solving a net. docs/reference/report.md defines each figure. Times are in the model's
// unit. A new member also needs a row in its table in src/results/fields.hpp.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pnsim/results/provenance.hpp"
#include "pnsim/support/diagnostic.hpp"

namespace pnsim {

/// A figure with the half-width of its confidence interval.
struct Estimate {
    /// It is NaN if the figure has no value, as for an unstable queue.
    double value = std::numeric_limits<double>::quiet_NaN();
    /// It is empty if the data are too few for an interval.
    std::optional<double> half_width;
    /// The event, or its opposite, never happened, so `half_width` is a one-sided bound.
    bool never_seen = false;
    /// The exact value, if the results were checked against the Markov chain.
    std::optional<double> exact;

    [[nodiscard]] bool has_value() const { return !std::isnan(value); }
    /// Whether the exact value lies so far outside the interval that chance hardly explains it.
    [[nodiscard]] bool disagrees() const {
        return exact && half_width && std::abs(value - *exact) > 2 * *half_width + 1e-6 * std::abs(*exact);
    }
};

/// Summarises a set of durations, such as sojourn times or waits.
struct Durations {
    static constexpr std::array<int, 4> percents{50, 90, 95, 99};

    /// The standard deviation, and a percentile for each of `percents`.
    struct Spread {
        double sd = 0;
        std::array<Estimate, percents.size()> percentiles;
    };

    Estimate mean;
    /// It is given only if tokens were followed one by one.
    std::optional<Spread> spread;
};

/// The figures of one entrance or exit of a flow.
struct GateResults {
    std::string transition;
    Estimate rate;
    /// The share of the departing customers who take this exit. An entrance has none.
    std::optional<Estimate> share;
    Durations sojourn;
};

/// The figures of one class of customers in a flow.
struct FlowClassResults {
    std::string name;
    Estimate arrival_rate;
    Estimate loss;
    Estimate population;
    Durations sojourn;
    /// It is given only if the flow has a Wq, and no customer changes its class inside the flow.
    std::optional<Estimate> waiting_time;
};

/// The figures of one class of customers in a place.
struct PlaceClassResults {
    std::string name;
    Estimate tokens;
    std::optional<Durations> wait;
};

/// The queueing figures of a flow, which is a set of places that customers pass through.
struct FlowResults {
    std::string name;
    bool inferred = false;
    std::vector<std::string> places;
    Estimate arrival_rate;
    Estimate loss;
    Estimate population;
    std::vector<double> distribution;  ///< the share of time with 0, 1, 2, ... customers
    Durations sojourn;
    /// Lq and Wq are given only if it is clear who waits and who is served.
    std::optional<Estimate> queue_length;
    std::optional<Estimate> waiting_time;
    std::vector<std::string> queues;   ///< the places in which customers only wait
    std::vector<std::string> servers;  ///< the transitions that serve them
    std::optional<Estimate> inside_at_end;
    std::vector<GateResults> entrances;
    std::vector<GateResults> exits;
    std::vector<FlowClassResults> classes;  ///< empty if the net has none
};

/// The figures of the tokens that one transition takes from a place.
struct WayOutResults {
    std::string transition;
    Estimate share;
    Durations wait;
};

/// The figures of one place.
struct PlaceResults {
    std::string name;
    Estimate tokens;
    std::int64_t max = 0;
    Estimate inflow;
    std::optional<Durations> wait;
    std::vector<WayOutResults> ways_out;
    /// It is given only for a pool of resources.
    std::optional<Estimate> utilization;
    std::optional<Estimate> final;
    std::vector<PlaceClassResults> classes;  ///< empty unless the net has classes and the place is in a flow
    /// The share of time with 0, 1, 2, ... tokens. It is cut where the rest is below 1e-12, or at 10,000 entries.
    std::vector<double> distribution;
};

/// The figures of one transition.
struct TransitionResults {
    std::string name;
    bool timed = false;
    /// The firings in all runs together, after the warm-up.
    std::uint64_t firings = 0;
    Estimate throughput;
    Estimate busy;
    /// The work done divided by the capacity on duty, if that capacity is known.
    std::optional<Estimate> utilization;
    Estimate blocked;
    /// The part of `busy` that is spent at speed 0. It is given only if the speed varies.
    std::optional<Estimate> stopped;
    /// For a work station, `working`, `starved`, `stopped` and `blocked` together make up all of its time.
    std::optional<Estimate> working;
    std::optional<Estimate> starved;
    std::optional<Estimate> lost;  ///< tokens per unit of time, under when_full=lose
    std::optional<Estimate> count;
    /// The utilisation of the server by all the transitions that share it.
    std::optional<Estimate> shared_utilization;
};

/// The value of a measure that the model defines.
struct MeasureResults {
    std::string name;
    Estimate value;
};

/// How the work ended. Only a point of a sweep can be `invalid`: it has no figures, and its one note gives the fault.
enum class Outcome : std::uint8_t { steady, imprecise, unstable, finished, horizon, invalid };

/// The figures of each part of a net.
struct Breakdown {
    std::vector<FlowResults> flows;
    std::vector<PlaceResults> places;
    std::vector<TransitionResults> transitions;
    std::vector<MeasureResults> measures;

    /// Each throws std::out_of_range if there is none of that name.
    [[nodiscard]] const FlowResults& flow(std::string_view name) const;
    [[nodiscard]] const PlaceResults& place(std::string_view name) const;
    [[nodiscard]] const TransitionResults& transition(std::string_view name) const;
    [[nodiscard]] const Estimate& measure(std::string_view name) const;
};

/// The figures for the model time after `from`, up to and including `to`. They count the durations that began in it.
struct IntervalResults {
    double from = 0;
    double to = 0;
    Breakdown figures;
};

/// How far each run, or group of runs, deviates from the estimate of a figure. Results with the same seed use common
/// random numbers, so these give a paired confidence interval for the difference between them.
struct Residuals {
    std::string figure;
    /// The deviations, which add up to zero.
    std::vector<double> errors;
    /// The part of the half-width that the deviations do not explain.
    double slack = 0;
    /// The degrees of freedom of the interval.
    std::size_t degrees = 0;
};

/// A histogram whose bars are shares of all the durations. Bar i counts those above i widths, up to and including i + 1
/// widths. `zero` and `beyond` are the shares of those that are zero and those past the last bar.
struct DurationHistogram {
    std::string name;
    /// It shows the sojourn times of a flow if this is set, and else the waits in a place.
    bool of_a_flow = false;
    double width = 0;
    double zero = 0;
    std::vector<double> bars;
    double beyond = 0;
};

/// Everything that one simulation or one exact solution found.
struct Results : Breakdown {
    std::string net;
    std::string time_unit;
    Outcome outcome = Outcome::steady;
    bool finite = false;   ///< the figures are of whole runs from the initial marking, not of the steady state
    bool partial = false;  ///< the work was cut short
    bool exact = false;    ///< nothing in the run was random
    std::vector<std::string> unstable;
    std::uint64_t firings = 0;
    std::uint64_t runs = 0;
    /// The size of the Markov chain, if the net was solved. Half-widths are then numerical errors.
    std::optional<std::uint64_t> states;
    std::uint64_t seed = 0;
    double confidence = 0;
    double precision = 0;
    /// The model time that was dropped from the start of each run.
    double warmup = 0;
    /// The model time that was measured, in all runs together.
    double model_time = 0;
    double machine_seconds = 0;
    std::optional<Estimate> end_time;
    /// The mean time by which a fixed step delayed a timed firing.
    std::optional<Estimate> lateness;
    std::vector<IntervalResults> intervals;  ///< if RunOptions::every was given
    Notes notes;                             ///< what was assumed, and what might mislead
    Provenance provenance;
    /// They are kept only for the points of a sweep.
    std::vector<Residuals> residuals;
    std::vector<DurationHistogram> histograms;  ///< if RunOptions::histograms was set
    /// Why `solve` stopped early, as its note says, but without the advice to raise a limit of the search.
    std::string partial_cause;
    /// The name of the method that gave the figures, if they are not estimates.
    std::optional<std::string> method;
    /// How the time to the end is distributed, if every run ends by the net's death or its stop condition.
    std::optional<Durations> end_time_distribution;
    /// The least time after which a net without chance repeats itself.
    std::optional<double> period;
    /// If such a net is a marked graph, the transitions of the circuit with the most delay per token, in their order.
    std::vector<std::string> critical_circuit;
};

[[nodiscard]] std::string_view name_of(Outcome outcome);

}  // namespace pnsim
