// Confidence intervals by the method of independent replications. A "record" is the ReplicationData of one of them.
#pragma once

#include <span>
#include <vector>

#include "pnsim/results/results.hpp"
#include "statistics/control_fit.hpp"
#include "statistics/replication_data.hpp"
#include "statistics/sums.hpp"
#include "statistics/unseen_events.hpp"

namespace pnsim::statistics {

/// An estimate with the influence of each replication on it, which the delta method needs to combine estimates.
struct Figure : Estimate {
    std::vector<double> influence;  ///< by record; scaled so that the root of the sum of squares is the half-width
    double slack = 0;               ///< the part of the half-width that allows for bias and other non-sampling error
    bool is_controlled = false;     ///< it has been corrected by control variates

    /// Scales the estimate and its interval, as for a change of unit.
    [[nodiscard]] Figure times(double factor) const;
    /// Adds `more` to the half-width, which must exist.
    void add_slack(double more);
    /// Allows for a relative bias of `share`, unless the figure has no variance. A share over 1 removes the interval.
    void widen(double share);
};

[[nodiscard]] inline Figure exactly(double value) { return {{value, 0.0}}; }

/// Estimates ratios, proportions, means and percentiles, with their intervals, from a set of replications.
class Estimator {
public:
    /// The confidence level, and the facts about the experiment that affect the intervals.
    struct Basis {
        double confidence = 0.95;
        bool exact = false;       ///< nothing in the run was random
        bool sequential = false;  ///< the runs stopped when their intervals looked narrow enough
        double stretches = 0;     ///< the number of nearly independent batches of time in all the records
        bool weighted = false;    ///< the records come from importance sampling
    };

    /// Every ratio is widened by `unseen_share` (see UnseenTail::time), and for the rare events in `excursions`.
    /// `controls` is null, or was fitted on these records.
    Estimator(std::span<const ReplicationData> records, const Basis& basis, double unseen_share,
              std::span<const Excursions> excursions, const ControlFit* controls = nullptr);

    [[nodiscard]] std::span<const ReplicationData> records() const { return records_; }

    /// Evaluates `of` on each record, on each forced excursion and on each batch.
    template <class Of>
    [[nodiscard]] Sums each(const Of& of) const {
        return each(of, of);
    }
    template <class Of>
    [[nodiscard]] Sums each(const Of& of, const Of& of_checkpoint) const {
        Sums values;
        values.by_record.reserve(records_.size());
        for (const ReplicationData& record : records_) values.by_record.push_back(of(record));
        for (const Excursions& event : excursions_) {
            for (const ReplicationData& sample : event.samples) values.by_excursion.push_back(of(sample));
        }
        if (controls_ == nullptr) return values;
        for (const ReplicationData& record : records_) {
            double before = 0;
            for (std::size_t i = 0; i < record.checkpoints.size(); ++i) {
                const double so_far = of_checkpoint(record.checkpoints[i]);
                if (i > 0) values.by_batch.push_back(so_far - before);
                before = so_far;
            }
        }
        return values;
    }

    /// The ratio estimator: the sum of the numerators over the sum of the denominators. It has no value if that is 0.
    [[nodiscard]] Figure ratio(const Sums& numerators, const Sums& denominators) const;
    /// A rate of events per unit of exposure. If no event occurred, the rule of three gives an upper bound.
    [[nodiscard]] Figure frequency(const Sums& events, const Sums& exposures) const;
    /// A proportion. If it is 0 or 1, the rule of three bounds it, with each batch of time as one trial.
    [[nodiscard]] Figure share(const Sums& parts, const Sums& wholes) const;
    /// If `unseen`, bounds a time average by the rule of three, because a state that never occurred might change it.
    [[nodiscard]] Figure unless_unseen(Figure average, bool unseen) const;

    // In the functions below, all the series must belong to one place or one flow.

    /// The number of durations that were observed to their end.
    [[nodiscard]] Sums counts(std::span<const SeriesId> series) const;
    /// The number of durations, censored ones included.
    [[nodiscard]] Sums arrivals(std::span<const SeriesId> series) const;
    [[nodiscard]] bool is_censored(std::span<const SeriesId> series) const;
    [[nodiscard]] double censored_share(std::span<const SeriesId> series) const;
    /// The proportion of departures by one route. The interval allows for any route that the censored may yet take.
    [[nodiscard]] Figure share_of_way(const Sums& own, const Sums& all, double censored) const;
    [[nodiscard]] Histogram merged(std::span<const SeriesId> series) const;
    /// The mean and the percentile are in ticks. Under censoring there is no mean, and a percentile is given only if
    /// the censored durations cannot move it beyond its interval.
    [[nodiscard]] Figure mean(std::span<const SeriesId> series) const;
    [[nodiscard]] Figure percentile(std::span<const SeriesId> series, const Histogram& all, double percent) const;
    /// The standard deviation in ticks. `all` is the merged histogram of the series.
    [[nodiscard]] double sd(std::span<const SeriesId> series, const Histogram& all) const;

    /// The residual of each replication, which is its influence without the factor of Student's t.
    [[nodiscard]] Residuals residuals(std::string id, const Figure& figure) const;

private:
    /// How many durations lie below the quantile of `all` at that share.
    [[nodiscard]] Sums counts_below(std::span<const SeriesId> series, const Histogram& all, double share) const;
    [[nodiscard]] Figure quantile(std::span<const SeriesId> series, const Histogram& all, double share) const;
    [[nodiscard]] std::size_t degrees_for(std::size_t records) const;
    [[nodiscard]] double t_for(std::size_t records) const;
    [[nodiscard]] double rarity_allowance(double value, std::size_t seen, std::size_t contributing) const;
    /// The least relative half-width of a sum to which only a few records add, each an amount of random size.
    [[nodiscard]] double allowance_for_sizes(const Sums& numerators, std::size_t contributing) const;
    /// The upper confidence limit of a Poisson mean after no events. It is 3 at 95%, hence the "rule of three".
    [[nodiscard]] double unseen_events() const;
    /// Limits the trials to the number of batches, but keeps enough of them that a proportion's bound is at most 1.
    [[nodiscard]] double independent_trials(double trials) const;
    /// Applies the rule of three to an event that never occurred. A single record gets no bound.
    [[nodiscard]] Figure bounded(Figure figure, double exposure) const;

    std::span<const ReplicationData> records_;
    Basis basis_;
    double unseen_share_;
    std::span<const Excursions> excursions_;
    const ControlFit* controls_;
    mutable std::vector<double> t_;  ///< a cache of Student's t, by number of records
};

}  // namespace pnsim::statistics
