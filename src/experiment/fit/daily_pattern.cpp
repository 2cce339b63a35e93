// The day is cut into quarters of an hour. Dynamic programming joins them into the steps that make the counts most
// likely, with a penalty for each step. Arrivals that come in bursts vary more than Poisson counts do, and pay a higher
// penalty, so that a burst is not taken for a rush hour.
#include "experiment/fit/daily_pattern.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <random>
#include <utility>

namespace pnsim::fitting {
namespace {

constexpr std::size_t quarters = 96;
/// The logarithm of the likelihood that a further step must gain. A schedule must gain it once more to be believed.
constexpr double penalty_of_a_step = 4.5;
/// With this many arrivals on a usual day, a day without any is no accident.
constexpr double arrivals_of_a_busy_day = 20;

using ByQuarter = std::array<double, quarters>;

std::vector<double> gaps_between(const std::vector<double>& moments) {
    std::vector<double> gaps(moments.size() - 1);
    for (std::size_t i = 0; i < gaps.size(); ++i) gaps[i] = std::max(0.0, moments[i + 1] - moments[i]);
    return gaps;
}

/// Moves the days with arrivals together, and returns the number of days that were between them.
std::size_t cut_out_closed_days(std::vector<double>& arrivals, double day) {
    const auto days_after = [&](std::size_t i) {
        return std::floor(arrivals[i] / day) - std::floor(arrivals[i - 1] / day);
    };
    std::vector<std::pair<std::size_t, double>> mornings;
    for (std::size_t i = 1; i < arrivals.size(); ++i) {
        if (const double days = days_after(i); days > 0) mornings.emplace_back(i, days - 1);
    }
    if (static_cast<double>(arrivals.size()) < arrivals_of_a_busy_day * static_cast<double>(mornings.size() + 1))
        return 0;
    double closed = 0;
    for (std::size_t m = 0; m < mornings.size(); ++m) {
        closed += mornings[m].second;
        const std::size_t end = m + 1 < mornings.size() ? mornings[m + 1].first : arrivals.size();
        for (std::size_t i = mornings[m].first; i < end; ++i) arrivals[i] -= closed * day;
    }
    return static_cast<std::size_t>(closed);
}

/// Where rounding has made many moments equal, this spreads each evenly over its step. Poisson arrivals are then again
/// what they were. The draws are always the same.
void undo_rounding(std::vector<double>& arrivals, double step) {
    std::size_t ties = 0;
    for (std::size_t i = 1; i < arrivals.size(); ++i) ties += arrivals[i] == arrivals[i - 1] ? 1 : 0;
    if (step == 0 || 1000 * ties < arrivals.size()) return;
    std::mt19937_64 random(1);
    for (double& moment : arrivals) moment += step * static_cast<double>(random() >> 11U) * 0x1p-53;
    std::ranges::sort(arrivals);
}

class DayCounts {
public:
    // The first and the last arrival mark the ends of the time that was watched, so they do not count as falling in it.
    DayCounts(const std::vector<double>& arrivals, double day) : arrivals_(arrivals), day_(day) {
        for (std::size_t i = 1; i + 1 < arrivals.size(); ++i) ++counts_[quarter_of(arrivals[i])];
        for (std::size_t q = 0; q < quarters; ++q) watched_[q] = watched(q, arrivals.front(), arrivals.back());
    }

    /// The rate in each quarter, or nothing if one rate explains the counts. `dispersion` is their variance by chance,
    /// divided by their mean.
    [[nodiscard]] std::optional<ByQuarter> rates(double dispersion) const {
        std::vector<std::size_t> seen;
        std::vector<double> count{0};
        std::vector<double> time{0};
        for (std::size_t q = 0; q < quarters; ++q) {
            if (watched_[q] <= 0) continue;
            seen.push_back(q);
            count.push_back(count.back() + counts_[q]);
            time.push_back(time.back() + watched_[q]);
        }
        const auto rate = [&](std::size_t from, std::size_t to) {
            return (count[to] - count[from]) / (time[to] - time[from]);
        };
        const auto worth = [&](std::size_t from, std::size_t to) {
            const double arrived = count[to] - count[from];
            return (arrived > 0 ? arrived * std::log(rate(from, to)) : 0) / dispersion - penalty_of_a_step;
        };
        std::vector<double> best(seen.size() + 1, -HUGE_VAL);
        std::vector<std::size_t> last_step(seen.size() + 1);
        best[0] = 0;
        for (std::size_t to = 1; to <= seen.size(); ++to) {
            for (std::size_t from = 0; from < to; ++from) {
                if (best[from] + worth(from, to) <= best[to]) continue;
                best[to] = best[from] + worth(from, to);
                last_step[to] = from;
            }
        }
        if (best.back() < worth(0, seen.size()) + penalty_of_a_step) return std::nullopt;
        ByQuarter found{};
        for (std::size_t to = seen.size(); to > 0; to = last_step[to]) {
            for (std::size_t s = last_step[to]; s < to; ++s) found[seen[s]] = rate(last_step[to], to);
        }
        return found;
    }

    /// The gaps, each as the number of arrivals that the rates expect in it.
    [[nodiscard]] std::vector<double> rescaled_gaps(const ByQuarter& rates) const {
        std::array<double, quarters + 1> before{};
        for (std::size_t q = 0; q < quarters; ++q) before[q + 1] = before[q] + rates[q] * quarter();
        std::vector<double> expected;
        expected.reserve(arrivals_.size());
        for (const double moment : arrivals_) {
            const double days = std::floor(moment / day_);
            const std::size_t q = quarter_of(moment);
            const double rest = moment - days * day_ - static_cast<double>(q) * quarter();
            expected.push_back(days * before.back() + before[q] + rates[q] * rest);
        }
        return gaps_between(expected);
    }

    /// Pearson's measure of how the same hour differs from day to day, beyond each day's total. It shows spells that
    /// are too long to show in single gaps, and is 1 if there are too few days.
    [[nodiscard]] double dispersion_between_days() const {
        constexpr std::size_t hours = 24;
        constexpr std::size_t fewest_degrees = 10;
        double squares = 0;
        std::size_t degrees = 0;
        std::array<bool, hours> is_open{};
        for (auto first = arrivals_.begin() + 1; first + 1 < arrivals_.end();) {
            const double midnight = std::floor(*first / day_) * day_;
            const auto end = std::lower_bound(first + 1, arrivals_.end() - 1, midnight + day_);
            std::array<double, hours> found{};
            std::array<double, hours> usual{};
            for (auto one = first; one != end; ++one) ++found[quarter_of(*one) * hours / quarters];
            for (std::size_t q = 0; q < quarters; ++q) {
                const double time =
                    watched(q, std::max(midnight, arrivals_.front()), std::min(midnight + day_, arrivals_.back()));
                if (time > 0 && counts_[q] > 0) usual[q * hours / quarters] += counts_[q] * time / watched_[q];
            }
            const double scale = static_cast<double>(end - first) / std::accumulate(usual.begin(), usual.end(), 0.0);
            for (std::size_t h = 0; h < hours; ++h) {
                if (usual[h] == 0) continue;
                squares += std::pow(found[h] - scale * usual[h], 2) / (scale * usual[h]);
                degrees += std::exchange(is_open[h], true) ? 1 : 0;
            }
            first = end;
        }
        return degrees < fewest_degrees ? 1 : squares / static_cast<double>(degrees);
    }

    [[nodiscard]] double quarter() const { return day_ / quarters; }

private:
    [[nodiscard]] std::size_t quarter_of(double moment) const {
        const double in_day = std::max(0.0, moment - std::floor(moment / day_) * day_);
        return std::min(quarters - 1, static_cast<std::size_t>(in_day / quarter()));
    }

    /// How much of the time between two moments lies in that quarter of any day.
    [[nodiscard]] double watched(std::size_t q, double from, double to) const {
        const auto until = [&](double moment) {
            const double days = std::floor(moment / day_);
            return days * quarter() +
                   std::clamp(moment - days * day_ - static_cast<double>(q) * quarter(), 0.0, quarter());
        };
        return until(to) - until(from);
    }

    const std::vector<double>& arrivals_;
    double day_;
    ByQuarter counts_{};
    ByQuarter watched_{};
};

/// The squared coefficient of variation, which is the dispersion of the counts if the gaps are independent.
double squared_variation(const std::vector<double>& gaps) {
    const double sum = std::accumulate(gaps.begin(), gaps.end(), 0.0);
    return static_cast<double>(gaps.size()) * std::inner_product(gaps.begin(), gaps.end(), gaps.begin(), 0.0) /
               (sum * sum) -
           1;
}

// A schedule with too many steps hides some of the bursts. So the dispersion is measured again after each fit, until it
// grows no more.
std::optional<ByQuarter> believable_rates(const DayCounts& counts) {
    for (double dispersion = std::max(1.0, counts.dispersion_between_days());;) {
        const std::optional<ByQuarter> rates = counts.rates(dispersion);
        if (!rates) return rates;
        const double left_over = squared_variation(counts.rescaled_gaps(*rates));
        if (!(left_over > 1.05 * dispersion)) return rates;
        dispersion = left_over;
    }
}

}  // namespace

DailyPattern daily_pattern_of(std::vector<double> arrivals, double step, double day) {
    DailyPattern found;
    const bool shows_the_time_of_day = day > 0 && step < day / 4;
    if (shows_the_time_of_day) found.closed_days = cut_out_closed_days(arrivals, day);
    const double span = arrivals.back() - arrivals.front();
    found.gaps = gaps_between(arrivals);
    found.mean_rate = found.open_rate = static_cast<double>(found.gaps.size()) / span;
    if (!shows_the_time_of_day) return found;

    undo_rounding(arrivals, step);
    const DayCounts counts(arrivals, day);
    const std::optional<ByQuarter> rates = believable_rates(counts);
    if (!rates) return found;
    for (std::size_t q = 0; q < quarters; ++q) {
        if (q == 0 || (*rates)[q] != (*rates)[q - 1])
            found.steps.push_back({static_cast<double>(q) * counts.quarter(), (*rates)[q]});
    }
    const double sum = std::accumulate(rates->begin(), rates->end(), 0.0);
    found.mean_rate = sum / quarters;
    found.open_rate = sum / static_cast<double>(std::ssize(*rates) - std::ranges::count(*rates, 0.0));
    found.gaps = counts.rescaled_gaps(*rates);
    for (double& gap : found.gaps) gap /= found.open_rate;
    found.sees_a_whole_day = span > day - counts.quarter();
    return found;
}

}  // namespace pnsim::fitting
