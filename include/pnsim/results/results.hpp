// What a run found. docs/report.md defines each figure. Times are in the model's unit.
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

namespace pnsim {

struct Estimate {
    double value = std::numeric_limits<double>::quiet_NaN();  ///< NaN where there is none, as for an unstable queue
    std::optional<double> half_width;                         ///< of the confidence interval, where that can be known
    bool never_seen = false;      ///< the event, or its opposite, never happened; `half_width` is a one-sided bound
    std::optional<double> exact;  ///< what theory gives, if the results were checked against it

    [[nodiscard]] bool has_value() const { return !std::isnan(value); }
    /// Whether the exact value lies so far outside the interval that chance hardly explains it.
    [[nodiscard]] bool disagrees() const {
        return exact && half_width && std::abs(value - *exact) > 2 * *half_width + 1e-6 * std::abs(*exact);
    }
};

struct Durations {
    static constexpr std::array<int, 4> percents{50, 90, 95, 99};

    struct Spread {
        double sd = 0;
        std::array<Estimate, percents.size()> percentiles;
    };

    Estimate mean;
    std::optional<Spread> spread;  ///< where tokens are followed one by one
};

struct GateResults {
    std::string transition;
    Estimate rate;
    std::optional<Estimate> share;  ///< of an exit
    Durations sojourn;
};

struct FlowResults {
    std::string name;
    bool inferred = false;
    std::vector<std::string> places;
    Estimate arrival_rate;
    Estimate loss;
    Estimate population;
    std::vector<double> distribution;  ///< the share of time with 0, 1, 2, ... customers
    Durations sojourn;
    std::optional<Estimate> queue_length;  ///< these two where it is clear who waits and who is served
    std::optional<Estimate> waiting_time;
    std::vector<std::string> queues;   ///< the places in which customers only wait
    std::vector<std::string> servers;  ///< the transitions that serve them
    std::optional<Estimate> inside_at_end;
    std::vector<GateResults> entrances;
    std::vector<GateResults> exits;
};

struct WayOutResults {
    std::string transition;
    Estimate share;
    Durations wait;
};

struct PlaceResults {
    std::string name;
    Estimate tokens;
    std::int64_t max = 0;
    Estimate inflow;
    std::optional<Durations> wait;
    std::vector<WayOutResults> ways_out;
    std::optional<Estimate> utilization;  ///< of a pool
    std::optional<Estimate> final;
};

struct TransitionResults {
    std::string name;
    bool timed = false;
    std::uint64_t firings = 0;  ///< of all runs, after the warm-up
    Estimate throughput;
    Estimate busy;
    std::optional<Estimate> utilization;  ///< work done over capacity on duty, where that is known
    Estimate blocked;
    std::optional<Estimate> stopped;  ///< the part of `busy` at speed 0, where the speed varies
    std::optional<Estimate> working;  ///< these two, `stopped` and `blocked` are all the time of a work station
    std::optional<Estimate> starved;
    std::optional<Estimate> lost;  ///< tokens per unit of time, under when_full=lose
    std::optional<Estimate> count;
    std::optional<Estimate> shared_utilization;  ///< with that of the transitions that use the same server
};

struct MeasureResults {
    std::string name;
    Estimate value;
};

/// Only a point of a sweep can be `invalid`: it has no figures, and its one note gives the fault.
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

/// The model time after `from`, up to and including `to`. Durations are those that began in it.
struct IntervalResults {
    double from = 0;
    double to = 0;
    Breakdown figures;
};

/// How far each run, or group of runs, pulled a figure. Results with one seed have their runs in common, so the
/// interval of a difference between them can be taken run by run.
struct Residuals {
    std::string figure;
    std::vector<double> errors;  ///< they add up to zero
    double slack = 0;            ///< the part of the half-width that they do not explain
    std::size_t degrees = 0;     ///< of freedom
};

/// Shares of all the durations. Bar i is of those above i widths, up to and including i + 1.
struct DurationHistogram {
    std::string name;
    bool of_a_flow = false;  ///< its sojourns; else the waits in a place
    double width = 0;
    double zero = 0;
    std::vector<double> bars;
    double beyond = 0;
};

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
    std::optional<std::uint64_t>
        states;  ///< of the Markov chain, if the net was solved; half-widths are then numerical errors
    std::uint64_t seed = 0;
    double confidence = 0;
    double precision = 0;
    double warmup = 0;      ///< dropped from each run
    double model_time = 0;  ///< measured, in all runs together
    double machine_seconds = 0;
    std::optional<Estimate> end_time;
    std::optional<Estimate> lateness;        ///< of a timed firing, under a fixed step
    std::vector<IntervalResults> intervals;  ///< if RunOptions::every was given
    std::vector<std::string> notes;          ///< what was assumed, and what might mislead
    Provenance provenance;
    std::vector<Residuals> residuals;           ///< in a sweep
    std::vector<DurationHistogram> histograms;  ///< if RunOptions::histograms was set
    /// Why `solve` stopped early, as its note says, but without the advice to raise a limit of the search.
    std::string partial_cause;
};

[[nodiscard]] std::string_view name_of(Outcome outcome);

}  // namespace pnsim
