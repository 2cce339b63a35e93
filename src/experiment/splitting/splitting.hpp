// Finds the statistics of measures that the plain runs seldom or never see, and estimates those by splitting.
#pragma once

#include <map>
#include <set>

#include "experiment/splitting/split_estimator.hpp"
#include "statistics/run_snapshot.hpp"

namespace pnsim::experiment::splitting {

/// The plain runs, as far as they have got.
struct PlainRuns {
    statistics::Dataset dataset;
    std::span<const statistics::RunSnapshot> snapshots;  ///< it is empty for finite runs
    simulation::Limits limits;
    Ticks warmup = 0;
    double effort = 0;  ///< with that of splitting
    double effort_left = 0;
};

/// The splitting of one experiment. It is asked again whenever the plain runs find their figures imprecise.
class Splitting {
public:
    explicit Splitting(const Experiment& experiment) : experiment_(experiment) {}

    /// Splits until the rare statistics no longer keep any measure from being precise, or until they have had most of
    /// the budget. It does nothing if plain runs would be about as quick.
    Cost improve(PlainRuns plain);

    [[nodiscard]] const statistics::SplitEstimates& estimates() const { return estimates_; }
    /// Whether a measure may have a rare statistic without an estimate, because splitting has not looked or has failed.
    [[nodiscard]] bool may_lack_an_estimate() const {
        return !experiment_.tables->net->measures.empty() && (!has_looked_ || !failed_.empty());
    }
    [[nodiscard]] Notes notes() const;

private:
    /// By what factor the statistic's interval is too wide for the measures that use it.
    [[nodiscard]] double excess_width(const PlainRuns& plain, std::uint32_t statistic) const;
    void start_where_it_pays(const PlainRuns& plain);
    void start(const PlainRuns& plain, Target target);
    /// Makes one more round for each statistic that needs it. Returns false if none did.
    bool make_rounds(const PlainRuns& plain);
    /// Whether the plain runs have turned out to be the quicker way to the statistic.
    [[nodiscard]] bool does_not_pay(const PlainRuns& plain, std::uint32_t statistic) const;
    [[nodiscard]] double allowance(const PlainRuns& plain) const;
    void give_up(std::uint32_t statistic);
    [[nodiscard]] Cost total_cost() const;

    const Experiment& experiment_;
    std::map<std::uint32_t, SplitEstimator> estimators_;  ///< by statistic
    std::set<std::uint32_t> tried_;
    std::set<std::uint32_t> failed_;  ///< those for which the copies did not get to the target, or not back
    statistics::SplitEstimates estimates_;
    bool has_looked_ = false;
    Cost abandoned_;
    Cost before_;  ///< the total when `improve` was called
};

}  // namespace pnsim::experiment::splitting
