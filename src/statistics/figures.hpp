// Estimates the figures of a report from the replications of one experiment.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "metrics/derive.hpp"
#include "pnsim/results/results.hpp"
#include "statistics/estimator.hpp"
#include "statistics/heavy_tail.hpp"
#include "statistics/split_estimates.hpp"

namespace pnsim::statistics {

using net::FlowId;
using net::PlaceId;
using net::TransitionId;

/// Whether the mean number of tokens in a place or a flow has reached a steady state.
enum class Trend : std::uint8_t { settled, drifting, growing };

/// The trend of each place and flow. Both lists may be empty if everything has settled.
struct Trends {
    std::vector<Trend> places;
    std::vector<Trend> flows;  ///< a flow also inherits the trends of its places
};

/// The replications of an experiment, with what must be known to interpret them.
struct Dataset {
    std::span<const ReplicationData> records;
    Estimator::Basis basis;
    Ending ending = Ending::never;
    bool cut_short = false;  ///< some finite run was stopped early, so there are no figures of the final state
    TransitionId counted = net::none;  ///< the transition whose firings end a run, so that their count is not random
    Trends trends;
    std::vector<Excursions> excursions;          ///< of the rare events that the intervals must allow for
    std::shared_ptr<const ControlFit> controls;  ///< fitted on these records, or null for plain averages
    SplitEstimates split;                        ///< they replace what the records say of those statistics

    [[nodiscard]] bool is_finite() const { return ending != Ending::never; }
};

/// A measure whose magnitude is below `size` has its relative precision judged against `size` instead.
struct PrecisionTarget {
    std::string measure;
    double size = 0;
};

/// The point estimates and confidence intervals of one dataset, in the model's unit of time.
class Figures {
public:
    Figures(const EngineTables& tables, Dataset dataset);

    /// The greatest relative half-width among the figures that decide when to stop; infinite if one has none yet.
    [[nodiscard]] double imprecision(bool runs_finish, std::span<const PrecisionTarget> precision_targets) const;
    /// The percentiles that the report gives of the sojourn in each flow, in ticks.
    [[nodiscard]] std::vector<Figure> sojourn_percentiles() const;
    /// Fills in the flows, places, transitions, measures and times, with the notes that bear on them.
    void report(Results& results) const;
    /// The residuals of the measures and flows or, without flows, of the nodes. Only the first few hundred are given.
    [[nodiscard]] std::vector<Residuals> residuals() const;
    /// Histograms of the fullest flows and the longest waits in `results`, which `report` must have filled in.
    [[nodiscard]] std::vector<DurationHistogram> histograms(const Results& results) const;
    /// The transition whose heavy tail widens the figures most, and by what share at most.
    [[nodiscard]] std::pair<TransitionId, double> heaviest_tail() const;
    /// The same for the attributes that the measures average over customers.
    [[nodiscard]] UnseenValues heaviest_tail_of_averages() const;
    /// One statistic of the net or, if that is what splitting estimated, its complement.
    [[nodiscard]] Figure statistic(std::uint32_t index) const;
    [[nodiscard]] Figure measure(const net::Measure& written) const;

private:
    /// The sources of bias, a trend or a heavy tail, in the mean tokens and mean waits of a place or a flow.
    struct Reliability {
        Trend trend = Trend::settled;
        double tail = 0;  ///< the possible relative bias; see UnseenTail
    };

    [[nodiscard]] Figure time_average(const Sums& areas) const;
    [[nodiscard]] Figure rate(const Sums& events) const;
    [[nodiscard]] Figure per_run(const Sums& sums) const;
    [[nodiscard]] Figure tally_per_run(const Sums& sums) const;
    [[nodiscard]] Figure in_time_unit(const Figure& ticks) const;
    [[nodiscard]] Reliability reliability_of(std::span<const PlaceId> places) const;
    [[nodiscard]] Reliability reliability_of_place(PlaceId place) const { return reliability_of({&place, 1}); }
    [[nodiscard]] Reliability reliability_of_flow(FlowId flow) const;
    [[nodiscard]] static Figure given(Reliability reliability, Figure figure);

    [[nodiscard]] Sums firings(TransitionId transition) const;
    [[nodiscard]] Sums tally(std::uint32_t index) const;
    [[nodiscard]] Figure customer_statistic(std::uint32_t index) const;
    [[nodiscard]] Figure count(TransitionId transition) const;
    [[nodiscard]] Figure tokens(PlaceId place) const;
    [[nodiscard]] Figure population(FlowId flow) const;
    [[nodiscard]] Figure mean_duration(std::span<const SeriesId> series, Reliability reliability) const;
    [[nodiscard]] Figure sojourn(FlowId flow) const;
    [[nodiscard]] Sums offered(FlowId flow) const;
    [[nodiscard]] Figure arrival_rate(FlowId flow) const;
    [[nodiscard]] Figure loss(FlowId flow) const;
    [[nodiscard]] Figure end_time() const;
    [[nodiscard]] std::vector<SeriesId> sojourn_series(FlowId flow) const;
    [[nodiscard]] Figure plain_statistic(std::uint32_t index) const;
    [[nodiscard]] Figure state_statistic(std::uint32_t index) const;
    [[nodiscard]] Figure duration_statistic(std::uint32_t index) const;
    /// These two are in summary.cpp.
    [[nodiscard]] std::vector<metrics::Quotient> find_quotients() const;
    [[nodiscard]] Figure reported_statistic(std::uint32_t index) const;
    [[nodiscard]] bool can_be_known(const net::Measure& measure) const;

    /// Presents these estimates as metrics::Measurements, from which the report is derived. It is in summary.cpp.
    class Measured;

    const EngineTables& tables_;
    const net::CompiledNet& net_;
    Dataset dataset_;
    UnseenTail tail_;
    Estimator estimator_;
    std::vector<Subject> subjects_;  ///< by statistic
    Sums times_;                     ///< by record, in ticks
    Sums runs_;
    std::vector<std::vector<std::uint32_t>> outlets_;    ///< by place
    std::vector<std::vector<std::uint32_t>> entrances_;  ///< by flow
    std::vector<std::vector<std::uint32_t>> exits_;
    std::vector<metrics::Quotient> quotients_;  ///< by statistic
};

}  // namespace pnsim::statistics
