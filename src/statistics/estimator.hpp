// Confidence intervals from independent records.
#pragma once

#include <span>
#include <vector>

#include "pnsim/results/results.hpp"
#include "statistics/replication_data.hpp"
#include "statistics/sums.hpp"
#include "statistics/unseen_events.hpp"

namespace pnsim::statistics {

/// An estimate with what each record did to it, so that an expression over several can have an interval too.
struct Figure : Estimate {
    std::vector<double> influence;  ///< by record; scaled so that the root of the sum of squares is the half-width
    double slack = 0;               ///< the part of the half-width that the influences do not explain

    /// For a change of unit.
    [[nodiscard]] Figure times(double factor) const;
    /// It must have a half-width.
    void add_slack(double more);
    /// Allows for a bias of that share of the value, unless nothing in it varied. Over 1, it leaves no interval.
    void widen(double share);
};

[[nodiscard]] inline Figure exactly(double value) { return {{value, 0.0}}; }

class Estimator {
public:
    struct Basis {
        double confidence = 0.95;
        bool exact = false;       ///< the records are of a run in which nothing was random
        bool sequential = false;  ///< the runs stopped when their intervals looked narrow enough
        double stretches = 0;     ///< how many all but independent stretches of time they hold
    };

    /// Every ratio is widened by `unseen_share`; see UnseenTail::time. It also allows for the `excursions`.
    Estimator(std::span<const ReplicationData> records, const Basis& basis, double unseen_share,
              std::span<const Excursions> excursions);

    [[nodiscard]] std::span<const ReplicationData> records() const { return records_; }

    /// `of(record)` for each record, and for each excursion.
    template <class Of>
    [[nodiscard]] Sums each(const Of& of) const {
        Sums values;
        values.by_record.reserve(records_.size());
        for (const ReplicationData& record : records_) values.by_record.push_back(of(record));
        for (const Excursions& event : excursions_) {
            for (const ReplicationData& sample : event.samples) values.by_excursion.push_back(of(sample));
        }
        return values;
    }

    /// The sum of the numerators over that of the denominators; no value if that is zero.
    [[nodiscard]] Figure ratio(const Sums& numerators, const Sums& denominators) const;
    /// Events per exposure. If there was none, it has the bound of the rule of three.
    [[nodiscard]] Figure frequency(const Sums& events, const Sums& exposures) const;
    /// A frequency that cannot pass 1. If it is 0 or 1, its bound is that of a state never seen.
    [[nodiscard]] Figure share(const Sums& parts, const Sums& wholes) const;
    /// A time average of something that might have been other than it always was.
    [[nodiscard]] Figure unless_unseen(Figure average, bool unseen) const;

    // The series of one call are ways into, or ways out of, one place or flow.

    /// The durations that are known.
    [[nodiscard]] Sums counts(std::span<const SeriesId> series) const;
    /// Those and the censored.
    [[nodiscard]] Sums arrivals(std::span<const SeriesId> series) const;
    [[nodiscard]] bool is_censored(std::span<const SeriesId> series) const;
    [[nodiscard]] double censored_share(std::span<const SeriesId> series) const;
    /// The share of all who left that took one way. Its interval allows for any way that the censored may yet take.
    [[nodiscard]] Figure share_of_way(const Sums& own, const Sums& all, double censored) const;
    [[nodiscard]] Histogram merged(std::span<const SeriesId> series) const;
    /// These two are in ticks. Censored durations leave no mean, and only the percentiles that they cannot move.
    [[nodiscard]] Figure mean(std::span<const SeriesId> series) const;
    [[nodiscard]] Figure percentile(std::span<const SeriesId> series, const Histogram& all, double percent) const;

    /// The figure's influences without the t that scales them.
    [[nodiscard]] Residuals residuals(std::string id, const Figure& figure) const;

private:
    [[nodiscard]] Figure quantile(std::span<const SeriesId> series, const Histogram& all, double share) const;
    [[nodiscard]] std::size_t degrees_for(std::size_t records) const;
    [[nodiscard]] double t_for(std::size_t records) const;
    [[nodiscard]] double rarity_allowance(double value, std::size_t seen, std::size_t informed) const;
    /// The most events that may be expected where none was seen: the rule of three.
    [[nodiscard]] double unseen_events() const;
    /// Never so few that the bound of a share would pass 1.
    [[nodiscard]] double independent_trials(double trials) const;
    /// For what was never seen. A single record gets no bound, because nothing shows how far it could have differed.
    [[nodiscard]] Figure bounded(Figure figure, double exposure) const;

    std::span<const ReplicationData> records_;
    Basis basis_;
    double unseen_share_;
    std::span<const Excursions> excursions_;
    mutable std::vector<double> t_;  ///< by number of records, as they are needed
};

}  // namespace pnsim::statistics
