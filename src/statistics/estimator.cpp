// The ratio estimator with Student's t, and its corrections for rare events and for censoring.

#include "statistics/estimator.hpp"

#include <algorithm>
#include <cmath>

#include "statistics/student.hpp"
#include "statistics/sums.hpp"

namespace pnsim::statistics {
namespace {

std::size_t count_nonzero(const Sums& sums) {
    return static_cast<std::size_t>(std::ranges::count_if(sums.by_record, [](double value) { return value != 0; }));
}

}  // namespace

Figure Figure::times(double factor) const {
    Figure scaled = *this;
    scaled.value *= factor;
    scaled.slack *= std::abs(factor);
    if (half_width) scaled.half_width = *half_width * std::abs(factor);
    for (double& part : scaled.influence) part *= factor;
    return scaled;
}

void Figure::add_slack(double more) {
    slack += more;
    half_width = half_width.value() + more;
}

void Figure::widen(double share) {
    constexpr double rounding_alone = 1e-9;
    if (!(half_width > rounding_alone * std::abs(value)) || never_seen) return;
    if (share > 1) {
        *this = {{.value = value}};
    } else {
        add_slack(share * std::abs(value));
    }
}

Estimator::Estimator(std::span<const ReplicationData> records, const Basis& basis, double unseen_share,
                     std::span<const Excursions> excursions, const ControlFit* controls)
    : records_(records),
      basis_(basis),
      unseen_share_(unseen_share),
      excursions_(excursions),
      controls_(controls),
      t_(records.size() + 1) {}

// Stopping when an interval looks narrow favours a variance that is too low. With all its degrees of freedom, a 95%
// interval of a main figure held 93% to 94% of the time; with half, 94% to 96%.
// Control variates take out the part of the error that is nearest to normal. What they leave is skewed, and the
// records share the error of the coefficients, so such an interval held 92% of the time with half of them. The sums
// of importance sampling are skewed too.
std::size_t Estimator::degrees_for(std::size_t records) const {
    if (controls_ != nullptr || basis_.weighted) return std::max<std::size_t>(1, records / 4);
    return basis_.sequential ? records / 2 : records - 1;
}

double Estimator::t_for(std::size_t records) const {
    if (t_[records] == 0) t_[records] = student_t(1 - basis_.confidence, degrees_for(records));
    return t_[records];
}

Residuals Estimator::residuals(std::string id, const Figure& figure) const {
    const auto n = static_cast<double>(records_.size());
    return {std::move(id), figure.times(std::sqrt((n - 1) / n) / t_for(records_.size())).influence, figure.slack,
            degrees_for(records_.size())};
}

Figure Estimator::ratio(const Sums& numerators, const Sums& denominators) const {
    const auto corrected = controls_ != nullptr ? controls_->correct(numerators, denominators) : std::nullopt;
    const Sums& above = corrected ? corrected->first : numerators;
    const Sums& below = corrected ? corrected->second : denominators;
    const double total = sum(below);
    if (total == 0) return {};
    const double value = sum(above) / total;
    if (!std::isfinite(value)) return {};
    if (basis_.exact) return exactly(value);
    const std::size_t contributing = count_nonzero(denominators);
    if (contributing < 2) return {{.value = value}};

    Figure figure{{.value = value}};
    figure.is_controlled = corrected.has_value();
    const auto n = static_cast<double>(contributing);
    const double scale = t_for(contributing) * std::sqrt(n / (n - 1)) / total;
    double squares = 0;
    figure.influence.reserve(records_.size());
    for (std::size_t i = 0; i < records_.size(); ++i) {
        figure.influence.push_back(scale * (above.by_record[i] - value * below.by_record[i]));
        squares += figure.influence.back() * figure.influence.back();
    }
    figure.half_width = std::sqrt(squares);
    figure.add_slack(rarity_allowance(value, count_nonzero(numerators), contributing));
    figure.add_slack(
        std::max(0.0, allowance_for_sizes(numerators, contributing) * std::abs(value) - *figure.half_width));
    figure.widen(unseen_share_);
    if (excursions_.empty() || !figure.half_width) return figure;
    const std::optional<double> allowance =
        allowance_for(excursions_, records_, numerators, denominators, unseen_events());
    // The allowance is a linear approximation, so it is not trusted if it far exceeds both the estimate and its
    // sampling error.
    constexpr double max_ratio = 20;
    if (!allowance || (value != 0 && *allowance > std::max(std::abs(value), max_ratio * *figure.half_width))) {
        return {{.value = value}};
    }
    // The allowance is twice the expected bias, so adding it in quadrature still covers the bias. Adding it linearly
    // would needlessly lengthen the runs of ordinary queues.
    figure.add_slack(std::hypot(*figure.half_width, *allowance) - *figure.half_width);
    return figure;
}

// A quantity that is nonzero in only a few records is far from normal, so it is widened like a Poisson count of them.
double Estimator::rarity_allowance(double value, std::size_t seen, std::size_t contributing) const {
    if (seen == 0 || 2 * seen >= contributing) return 0;
    return poisson_excess(t_for(contributing)) * std::abs(value) / static_cast<double>(seen);
}

// The few visits that were seen may also have been short by chance. If their number is Poisson and their sizes are
// exponential, the upper limit of their expected sum is a ratio of two gamma variables, and so a quantile of F.
double Estimator::allowance_for_sizes(const Sums& numerators, std::size_t contributing) const {
    const std::size_t seen = count_nonzero(numerators);
    const bool are_single_events =
        std::ranges::all_of(numerators.by_record, [](double part) { return part == 0 || part == 1; });
    if (are_single_events || 2 * seen >= contributing) return 0;
    const auto visits = static_cast<double>(seen);
    return (visits + 1) / visits * fisher_f(1 - basis_.confidence, 2 * seen + 2, 2 * seen) - 1;
}

double Estimator::unseen_events() const { return -std::log(1 - basis_.confidence); }

double Estimator::independent_trials(double trials) const {
    return std::max(std::min(trials, basis_.stretches), unseen_events());
}

Figure Estimator::bounded(Figure figure, double exposure) const {
    if (basis_.exact || !figure.has_value() || records_.size() < 2) return figure;
    if (!excursions_.empty() && !figure.half_width) return figure;
    figure.never_seen = true;
    figure.slack += unseen_events() / exposure;
    figure.half_width = figure.slack;
    return figure;
}

Figure Estimator::frequency(const Sums& events, const Sums& exposures) const {
    Figure figure = ratio(events, exposures);
    return figure.value == 0 ? bounded(std::move(figure), sum(exposures)) : figure;
}

// Losses and late customers come in bursts, so a batch of time counts as at most one independent trial.
Figure Estimator::share(const Sums& parts, const Sums& wholes) const {
    Figure figure = ratio(parts, wholes);
    const double trials = independent_trials(sum(wholes));
    if (figure.value == 0 || figure.value == 1) return bounded(std::move(figure), trials);
    if (!figure.half_width || basis_.exact) return figure;
    Sums others = wholes;
    add(others, parts, -1);
    const std::size_t contributing = count_nonzero(wholes);
    figure.add_slack(rarity_allowance(1 - figure.value, count_nonzero(others), contributing));
    // The few bursts seen may be small by chance, so the rule of three, divided by their number, still applies.
    if (const std::size_t seen = std::min(count_nonzero(parts), count_nonzero(others));
        seen > 0 && 2 * seen < contributing) {
        figure.add_slack(std::max(0.0, unseen_events() / trials / static_cast<double>(seen) - figure.slack));
    }
    return figure;
}

Figure Estimator::unless_unseen(Figure average, bool unseen) const {
    if (!unseen) return average;
    return bounded(std::move(average), independent_trials(basis_.stretches));
}

Sums Estimator::counts(std::span<const SeriesId> series) const {
    return each([&](const ReplicationData& record) {
        double count = 0;
        for (const SeriesId id : series) count += record.histograms[id].count();
        return count;
    });
}

Sums Estimator::arrivals(std::span<const SeriesId> series) const {
    Sums all = counts(series);
    add(all, each([&](const ReplicationData& record) { return unfinished_in({&record, 1}, series).censored; }));
    return all;
}

bool Estimator::is_censored(std::span<const SeriesId> series) const {
    return unfinished_in(records_, series).censored > 0;
}

double Estimator::censored_share(std::span<const SeriesId> series) const {
    return is_censored(series) ? unfinished_in(records_, series).censored / sum(arrivals(series)) : 0;
}

Figure Estimator::share_of_way(const Sums& own, const Sums& all, double censored) const {
    Figure figure = share(own, all);
    if (figure.half_width && censored > 0) figure.add_slack(censored * std::max(figure.value, 1 - figure.value));
    return figure;
}

Histogram Estimator::merged(std::span<const SeriesId> series) const {
    Histogram all;
    for (const ReplicationData& record : records_) {
        for (const SeriesId id : series) all.merge(record.histograms[id]);
    }
    return all;
}

Figure Estimator::mean(std::span<const SeriesId> series) const {
    if (is_censored(series)) return {};
    const auto sums = each([&](const ReplicationData& record) {
        // If a forced run has a censored duration, the effect of its event on the mean is unbounded.
        double total = unfinished_in({&record, 1}, series).censored > 0 ? net::infinity : 0;
        for (const SeriesId id : series) total += record.histograms[id].sum();
        return total;
    });
    return ratio(sums, counts(series));
}

double Estimator::sd(std::span<const SeriesId> series, const Histogram& all) const {
    if (controls_ == nullptr) return all.sd();
    const auto squares = each([&](const ReplicationData& record) {
        double total = 0;
        for (const SeriesId id : series) total += record.histograms[id].sum_of_squares();
        return total;
    });
    const Figure first = mean(series);
    const Figure second = ratio(squares, counts(series));
    const double variance = second.value - first.value * first.value;
    return first.is_controlled && second.is_controlled && variance > 0 ? std::sqrt(variance) : all.sd();
}

// A censored duration may have any value above its age, and may end by a route that is not among `series`. The two
// extreme cases bound the percentile, which is given only if they differ by less than its half-width.
Figure Estimator::percentile(std::span<const SeriesId> series, const Histogram& all, double percent) const {
    if (all.count() == 0) return {};
    const double share = percent / 100;
    const Unfinished unfinished = unfinished_in(records_, series);
    if (unfinished.censored == 0) return quantile(series, all, share);
    const double censored_per_known = unfinished.censored / all.count();
    const double highest_share = share * (1 + censored_per_known);
    if (highest_share > 1 + 1e-15) return {};
    Figure figure = quantile(series, all, std::min(highest_share, 1.0));
    const auto at = [&](double position) { return position > 0 ? all.quantile(position, basis_.exact).value : 0; };
    double lowest = std::max(at(highest_share - censored_per_known), std::min(figure.value, unfinished.min_age));
    if (series.size() < unfinished.candidates) lowest = std::min(lowest, at(share));
    const double censoring_error = std::max(0.0, figure.value - lowest);
    if (censoring_error > figure.half_width.value_or(0)) return {};
    if (!figure.half_width) return figure;
    figure.add_slack(censoring_error);
    return figure;
}

// The batches only choose the coefficients of the controls, so their coarse bins cost some precision, but no accuracy.
Sums Estimator::counts_below(std::span<const SeriesId> series, const Histogram& all, double share) const {
    const auto below = [series, share](const Histogram& pooled) {
        return [series, cut = pooled.quantile(share).cut](const ReplicationData& record) {
            double count = 0;
            for (const SeriesId id : series) count += record.histograms[id].count_below(cut);
            return count;
        };
    };
    if (controls_ == nullptr) return each(below(all));
    Sums found = each(below(all), below(all.coarsened()));
    if (is_censored(series)) found.by_batch.clear();
    return found;
}

// Woodruff's interval (1952): the proportion of durations below the estimate gets the interval of a ratio, which is
// then mapped back through the empirical distribution function.
Figure Estimator::quantile(std::span<const SeriesId> series, const Histogram& all, double share) const {
    Histogram::Quantile middle = all.quantile(share, basis_.exact);
    if (basis_.exact) return {{middle.value, middle.error}, {}, middle.error};
    if (records_.size() < 2) return {{.value = middle.value}};

    const Sums totals = counts(series);
    const Sums below = counts_below(series, all, share);
    std::size_t in_the_tail = 0;
    for (std::size_t i = 0; i < records_.size(); ++i) {
        if ((share < 0.5 ? below.by_record[i] : totals.by_record[i] - below.by_record[i]) >= 0.5) ++in_the_tail;
    }
    // The variance must include that of the number censored, but the position is a share of the uncensored durations.
    const Sums all_arrivals = arrivals(series);
    Figure position = ratio(below, all_arrivals).times(sum(all_arrivals) / all.count());
    // Control variates correct the proportion. The estimate then moves to the rank at which that is right again.
    constexpr int steps = 3;
    double rank = share;
    for (int step = 1; step <= steps && position.is_controlled; ++step) {
        rank = std::clamp(rank + share - position.value, share / 2, (1 + share) / 2);
        middle = all.quantile(rank);
        if (step < steps) position = ratio(counts_below(series, all, rank), all_arrivals);
    }
    const double position_error = position.half_width.value_or(1);
    if (in_the_tail < std::clamp<std::size_t>(records_.size() / 2, 2, 8) ||
        position_error >= std::min(rank, 1 - rank)) {
        return {{.value = middle.value}};
    }
    const double width = std::max(middle.value - all.quantile(rank - position_error).value,
                                  all.quantile(rank + position_error).value - middle.value);
    Figure figure = position.times(position_error > 0 ? -width / position_error : 0);
    figure.value = middle.value;
    figure.half_width = width;
    figure.add_slack(middle.error);
    return figure;
}

}  // namespace pnsim::statistics
