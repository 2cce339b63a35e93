// Tests batch means for drift, for autocorrelation and for disagreement between runs.

#include "statistics/warmup_detector.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "statistics/student.hpp"

namespace pnsim::statistics {
namespace {

constexpr std::size_t max_groups = 1024;
/// With sixteen slices, a lag-1 autocorrelation below this means that the window, and so the equally long warm-up
/// before it, spans about nine relaxation times.
constexpr double max_correlation = 0.55;
/// That autocorrelation makes the variance of the runs' means three times what their batch means predict. A far greater
/// ratio means that the runs disagree.
constexpr double max_variance_ratio = 30;

// A sample mean and an unbiased sample variance.
struct Moments {
    double mean = 0;
    double variance = 0;
};

Moments moments(const std::vector<double>& values) {
    const auto n = static_cast<double>(values.size());
    Moments found{.mean = std::accumulate(values.begin(), values.end(), 0.0) / n};
    for (const double value : values) found.variance += (value - found.mean) * (value - found.mean) / (n - 1);
    return found;
}

}  // namespace

/// The batch means of one figure, by run and slice.
struct WarmupDetector::Series {
    std::vector<std::vector<double>> runs;

    [[nodiscard]] Moments over_runs(std::size_t first, std::size_t last, std::size_t minus_first = 0) const {
        std::vector<double> values;
        for (const std::vector<double>& run : runs)
            values.push_back(mean(run, first, last) - mean(run, 0, minus_first));
        return moments(values);
    }

    /// The variance of a slice about its run's mean, and its covariance with the next.
    [[nodiscard]] std::pair<double, double> within_runs() const {
        double squares = 0;
        double products = 0;
        for (const std::vector<double>& run : runs) {
            const double centre = mean(run, 0, run.size());
            for (std::size_t s = 0; s < run.size(); ++s) {
                squares += (run[s] - centre) * (run[s] - centre);
                if (s > 0) products += (run[s] - centre) * (run[s - 1] - centre);
            }
        }
        const auto count = static_cast<double>(runs.size() * (runs.front().size() - 1));
        return {squares / count, products / count};
    }

    /// The bias in the overall mean from runs whose first slice lies outside the range of the later slices of all runs.
    /// This finds a backlog that remains in only a few runs, which the t-test would miss.
    [[nodiscard]] double bias_of_stragglers(double margin_in_ranges) const {
        const std::size_t slices = runs.front().size();
        const std::size_t early = (slices + 7) / 8;
        double lowest = runs.front().back();
        double highest = lowest;
        for (const std::vector<double>& run : runs) {
            const auto [least, most] = std::minmax_element(run.begin() + static_cast<std::ptrdiff_t>(early), run.end());
            lowest = std::min(lowest, *least);
            highest = std::max(highest, *most);
        }
        const double margin = (highest - lowest) * margin_in_ranges;
        double excess = 0;
        for (const std::vector<double>& run : runs) {
            excess += std::max({0.0, run.front() - highest - margin, lowest - margin - run.front()});
        }
        return excess / static_cast<double>(runs.size() * slices);
    }

    static double mean(const std::vector<double>& run, std::size_t first, std::size_t last) {
        double sum = 0;
        for (std::size_t s = first; s < last; ++s) sum += run[s];
        return first == last ? 0 : sum / static_cast<double>(last - first);
    }
};

WarmupDetector::WarmupDetector(const EngineTables& tables, std::size_t runs, double precision)
    : tables_(tables),
      precision_(precision),
      group_size_(tables.net->places.size() / max_groups + 1),
      groups_((tables.net->places.size() + group_size_ - 1) / group_size_),
      runs_(runs) {}

void WarmupDetector::clear() { std::ranges::fill(runs_, Run{}); }

std::size_t WarmupDetector::slices() const {
    return std::ranges::min_element(runs_, {}, [](const Run& run) { return run.slices.size(); })->slices.size();
}

// The figures are the groups, then each flow's tokens, then each flow's completed sojourn time.
void WarmupDetector::note_slice(std::size_t run, const ReplicationData& record) {
    const net::CompiledNet& net = *tables_.net;
    std::vector<double> totals(groups_ + 2 * net.flows.size());
    for (PlaceId p = 0; p < net.places.size(); ++p) {
        if (net.places[p].counter) continue;
        totals[p / group_size_] += record.accumulators.places[p].area;
        if (const FlowId flow = net.outermost_flow(p); flow != net::none) {
            totals[groups_ + flow] += record.accumulators.places[p].area;
        }
    }
    for (const simulation::Gate& exit : tables_.exits) {
        totals[groups_ + net.flows.size() + exit.flow] += record.histograms[exit.series].sum();
    }
    Run& own = runs_[run];
    own.totals.resize(totals.size());
    const double length = record.accumulators.time - std::exchange(own.time, record.accumulators.time);
    std::vector<float>& slice = own.slices.emplace_back(totals.size());
    for (std::size_t f = 0; f < totals.size(); ++f) slice[f] = static_cast<float>((totals[f] - own.totals[f]) / length);
    own.totals = std::move(totals);
}

void WarmupDetector::merge_pairs() {
    for (Run& run : runs_) {
        for (std::size_t s = 0; s < run.slices.size() / 2; ++s) {
            for (std::size_t f = 0; f < run.totals.size(); ++f) {
                run.slices[s][f] = (run.slices[2 * s][f] + run.slices[2 * s + 1][f]) / 2;
            }
        }
        run.slices.resize(run.slices.size() / 2);
    }
}

WarmupDetector::Series WarmupDetector::series(std::size_t figure) const {
    Series found{std::vector(runs_.size(), std::vector<double>(slices()))};
    for (std::size_t r = 0; r < runs_.size(); ++r) {
        for (std::size_t s = 0; s < found.runs[r].size(); ++s) found.runs[r][s] = runs_[r].slices[s][figure];
    }
    return found;
}

WarmupDetector::Verdict WarmupDetector::judge(double false_alarms) const {
    const net::CompiledNet& net = *tables_.net;
    const std::size_t count = slices();
    Verdict verdict{.trends = {std::vector(net.places.size(), count < 2 ? Trend::drifting : Trend::settled),
                               std::vector(net.flows.size(), Trend::settled)}};
    verdict.drifts = count < 2;
    if (count < 2) return verdict;
    const std::size_t figures = groups_ + 2 * net.flows.size();
    const auto runs = static_cast<double>(runs_.size());
    const auto many = static_cast<double>(figures + 1);
    const double t = student_t(false_alarms / (2 * many), runs_.size() - 1);
    // Among many figures, some correlation is high by chance.
    const double correlation_limit =
        max_correlation + std::min(0.15, std::sqrt(std::log(many) / (runs * static_cast<double>(count))) / 2);

    // The area under a queue's busy period has a tail like that of a squared exponential variable. There are 14 times
    // as many later slices as first ones, so their maximum is about 6 squared. This margin then gives the chosen
    // probability of a false alarm.
    const double margin_in_ranges = std::pow(1 + std::log(many / (14 * false_alarms)) / 6, 2) - 1;

    for (std::size_t f = 0; f < figures; ++f) {
        const Series figure = series(f);
        const Moments whole = figure.over_runs(0, count);
        const double tolerance = std::max(precision_ / 10, 1e-6) * whole.mean;
        const auto differs_after = [&](std::size_t early) {
            const Moments change = figure.over_runs(early, count, early);
            const double bias = std::abs(change.mean) * static_cast<double>(early) / static_cast<double>(count);
            return bias > tolerance && std::abs(change.mean) > t * std::sqrt(change.variance / runs);
        };
        const bool drifts = differs_after(count / 2) || differs_after((count + 7) / 8) ||
                            figure.bias_of_stragglers(margin_in_ranges) > tolerance;
        const auto [variance, covariance] = figure.within_runs();
        const bool autocorrelated = f < groups_ + net.flows.size() && variance > tolerance * tolerance &&
                                    covariance > correlation_limit * variance;
        verdict.drifts = verdict.drifts || drifts;
        verdict.autocorrelated = verdict.autocorrelated || autocorrelated;
        verdict.disagree =
            verdict.disagree || (whole.variance > tolerance * tolerance * runs &&
                                 whole.variance * static_cast<double>(count) > max_variance_ratio * variance);
        if (!drifts && !autocorrelated) continue;
        if (f < groups_) {
            for (std::size_t p = f * group_size_; p < std::min((f + 1) * group_size_, net.places.size()); ++p) {
                verdict.trends.places[p] = Trend::drifting;
            }
        } else {
            verdict.trends.flows[(f - groups_) % net.flows.size()] = Trend::drifting;
        }
    }
    return verdict;
}

}  // namespace pnsim::statistics
