#include "experiment/fit/grouped_data.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pnsim::fitting {
namespace {

constexpr std::size_t most_exact_groups = 2500;
/// Most laws make a duration of 0 impossible, but real data have the odd one. It counts as this unlikely at most.
constexpr double least_probability_of_zero = 1e-7;

/// The least distance between two different values, if all lie on a grid of that step and many are equal. Otherwise 0.
double step_shown_by(const std::vector<double>& sorted) {
    const double noise = 1e-12 * sorted.back();
    double step = HUGE_VAL;
    std::size_t ties = 0;
    for (std::size_t i = 1; i < sorted.size(); ++i) {
        const double gap = sorted[i] - sorted[i - 1];
        if (gap > noise) step = std::min(step, gap);
        ties += gap > noise ? 0 : 1;
    }
    const double range = sorted.back() - sorted.front();
    if (20 * ties < sorted.size() || step > range) return 0;
    step = range / std::round(range / step);
    const auto is_on_grid = [&](double x) { return std::abs(std::remainder(x - sorted.front(), step)) < 0.05 * step; };
    return std::ranges::all_of(sorted, is_on_grid) ? step : 0;
}

}  // namespace

GroupedData::GroupedData(std::vector<double> values, std::optional<Rounding> rounding) : sorted_(std::move(values)) {
    std::ranges::sort(sorted_);
    rounding_ = rounding ? *rounding : Rounding{step_shown_by(sorted_)};
    mean_ = std::accumulate(sorted_.begin(), sorted_.end(), 0.0) / count();
    for (const double x : sorted_) sd_ += (x - mean_) * (x - mean_);
    sd_ = std::sqrt(sd_ / std::max(1.0, count() - 1));
    make_groups();
}

double GroupedData::quantile(double share) const { return sorted_[static_cast<std::size_t>(share * (count() - 1))]; }

// A group is narrow against its distance from 0, and against the spread around the median, so no density bends much
// within it. The extremes stay apart, because they alone fix the ends of a bounded law.
void GroupedData::make_groups() {
    std::size_t different = 1;
    for (std::size_t i = 1; i < sorted_.size(); ++i) different += sorted_[i] > sorted_[i - 1] ? 1 : 0;
    const double share = different > most_exact_groups ? 0.015 : 0;
    const double median = quantile(0.5);
    const double spread = quantile(0.75) - quantile(0.25);
    for (auto first = sorted_.begin(); first != sorted_.end();) {
        const double to_an_end = std::min(*first - sorted_.front(), sorted_.back() - *first);
        const double width = share * std::min({*first, spread / 2 + std::abs(*first - median), 10 * to_an_end});
        const auto end = std::upper_bound(first, sorted_.end(), *first + width);
        const auto size = static_cast<double>(end - first);
        const double mean = *first == *(end - 1) ? *first : std::accumulate(first, end, 0.0) / size;
        groups_.push_back({*first, *(end - 1), mean, std::log(mean), size});
        first = end;
    }
}

// Two moments that are x apart are rounded to a difference of at most v with a probability that falls evenly from 1
// at x = v to 0 at x = v + step. So the answer is the mean of the distribution function there, by Gauss's rule.
double GroupedData::probability_up_to(const Law& law, double value) const {
    const auto cdf = [&](double share) {
        const double x = value + share * rounding_.step;
        return x > 1e-9 * rounding_.step ? law.cdf(x) : 0;
    };
    if (!rounding_.of_moments || rounding_.step == 0) return cdf(0.5);
    const double offset = std::sqrt(0.15);
    return (5 * cdf(0.5 - offset) + 8 * cdf(0.5) + 5 * cdf(0.5 + offset)) / 18;
}

/// The density stands for the probability of a rounded value, unless it may change much within one step.
bool GroupedData::needs_its_interval(std::size_t group) const {
    const bool is_at_an_end = group < 3 || group + 3 >= groups_.size();
    return rounding_.step > 0 && groups_[group].low == groups_[group].high &&
           (is_at_an_end || std::min(groups_[group].mean, sd_) < 10 * rounding_.step);
}

double GroupedData::log_likelihood(const Law& law) const {
    const double step = rounding_.step;
    double sum = 0;
    double last_value = -HUGE_VAL;
    double up_to_last = 0;
    for (std::size_t g = 0; g < groups_.size(); ++g) {
        const Group& group = groups_[g];
        double probability = 0;
        if (needs_its_interval(g)) {
            const bool follows = group.mean - last_value < 1.5 * step;
            const double below = follows ? up_to_last : probability_up_to(law, group.mean - step);
            last_value = group.mean;
            up_to_last = probability_up_to(law, group.mean);
            probability = up_to_last - below;
        }
        if (group.mean == 0) {
            sum += group.count * std::log(std::max(probability, least_probability_of_zero) / (step > 0 ? step : mean_));
        } else {
            // Far out in a tail, the difference of two probabilities has lost all its digits.
            sum += group.count *
                   (probability > 1e-10 ? std::log(probability / step) : law.log_density(group.mean, group.log_mean));
        }
    }
    return std::isnan(sum) ? -HUGE_VAL : sum;
}

double GroupedData::ks_distance(const Law& law) const {
    double distance = 0;
    double seen = 0;
    for (const Group& group : groups_) {
        distance = std::max(distance, std::abs(seen / count() - probability_up_to(law, group.low - rounding_.step)));
        seen += group.count;
        distance = std::max(distance, std::abs(seen / count() - probability_up_to(law, group.high)));
    }
    return distance;
}

double GroupedData::rank_autocorrelation(std::span<const double> values) const {
    std::vector<double> tops;
    std::vector<double> ranks;  // Each group's middle rank, less the middle of all.
    double seen = 0;
    double squares = 0;
    for (const Group& group : groups_) {
        tops.push_back(group.high);
        ranks.push_back(seen + (group.count - count()) / 2);
        squares += group.count * ranks.back() * ranks.back();
        seen += group.count;
    }
    double products = 0;
    double previous = 0;
    for (const double value : values) {
        const double rank = ranks[static_cast<std::size_t>(std::ranges::lower_bound(tops, value) - tops.begin())];
        products += previous * rank;
        previous = rank;
    }
    return squares > 0 ? products / squares : 0;
}

}  // namespace pnsim::fitting
