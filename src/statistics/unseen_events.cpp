// Compares forced excursions with the ordinary runs, to bound what rare events add to a ratio estimate.

#include "statistics/unseen_events.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pnsim::statistics {
namespace {

/// The size of an excursion and the rate of its event are both estimated from a few samples, and are skewed.
constexpr double safety_factor = 2;
/// What an excursion adds is counted only beyond this many standard deviations of ordinary variation.
constexpr double deviations_of_noise = 2.5;
constexpr double deviations_of_a_lasting_change = 4;

/// A ratio estimate from the records, against which the forced samples are compared.
class Comparison {
public:
    Comparison(const Sums& numerators, const Sums& denominators)
        : numerators_(numerators), denominators_(denominators), total_(sum(denominators)) {
        value_ = sum(numerators) / total_;
        for (std::size_t i = 0; i < numerators.by_record.size(); ++i) {
            variance_per_unit_ += std::pow(numerators.by_record[i] - value_ * denominators.by_record[i], 2) / total_;
        }
    }

    [[nodiscard]] double total() const { return total_; }
    [[nodiscard]] double exposure(std::size_t sample) const { return at(denominators_, sample); }
    /// By how much the sample's numerator exceeds what the ratio predicts.
    [[nodiscard]] double excess(std::size_t sample) const {
        return at(numerators_, sample) - value_ * exposure(sample);
    }
    /// The standard deviation of the excess in an ordinary stretch of a run with that exposure, plus rounding error.
    [[nodiscard]] double noise(double exposure) const {
        return std::sqrt(variance_per_unit_ * exposure * (1 + exposure / total_)) + 1e-9 * std::abs(value_) * exposure;
    }

private:
    static double at(const Sums& sums, std::size_t sample) {
        return sample < sums.by_excursion.size() ? sums.by_excursion[sample] : 0;
    }

    const Sums& numerators_;
    const Sums& denominators_;
    double total_;
    double value_ = 0;
    double variance_per_unit_ = 0;
};

/// After a lasting change, the steady state is an unknown mixture of the old and the new behaviour. Returns a bound on
/// their difference in this figure, or nothing if the difference is significant.
std::optional<double> lasting_difference(const Comparison& comparison, std::size_t first, std::size_t count) {
    double excess = 0;
    double exposure = 0;
    for (std::size_t sample = first; sample < first + count; ++sample) {
        excess += comparison.excess(sample);
        exposure += comparison.exposure(sample);
    }
    const double noise = comparison.noise(exposure);
    if (!(exposure > 0) || std::abs(excess) > deviations_of_a_lasting_change * noise) return std::nullopt;
    return (std::abs(excess) + 2 * noise) / exposure;
}

// How much the excursions of one event add to a numerator.
struct Sizes {
    double mean = 0;  ///< an upper confidence limit
    double largest = 0;
};

Sizes sizes_of(const std::vector<double>& sizes) {
    const auto count = static_cast<double>(sizes.size());
    const double mean = sum(sizes) / count;
    const double variance = std::max(0.0, dot(sizes, sizes) / count - mean * mean);
    return {mean + 2 * std::sqrt(variance / std::max(1.0, count - 1)), std::ranges::max(sizes)};
}

}  // namespace

// If n events are expected and each adds d to the numerator, records without any fall short by n * d. For large n, the
// variance between records covers all but the last few events, so at most `missed` are allowed for.
std::optional<double> allowance_for(std::span<const Excursions> events, std::span<const ReplicationData> records,
                                    const Sums& numerators, const Sums& denominators, double missed) {
    const Comparison comparison(numerators, denominators);
    double time = 0;
    double finite_runs = 0;
    for (const ReplicationData& record : records) {
        time += record.accumulators.time;
        finite_runs += record.runs;
    }
    const double runs = std::max(finite_runs, static_cast<double>(records.size()));

    double lasting = 0;
    double expected = 0;
    double largest = 0;
    std::size_t next_sample = 0;
    for (const Excursions& event : events) {
        const std::size_t first = std::exchange(next_sample, next_sample + event.samples.size());
        if (event.kind == Excursions::Kind::unknown) return std::nullopt;
        if (event.kind == Excursions::Kind::lasting) {
            const std::optional<double> difference = lasting_difference(comparison, first, event.samples.size());
            if (!difference) return std::nullopt;
            lasting = std::max(lasting, *difference);
            continue;
        }
        const bool is_fate = event.kind == Excursions::Kind::fate;
        std::vector<double> sizes;
        for (std::size_t i = 0; i < event.samples.size(); ++i) {
            if (!std::isfinite(comparison.excess(first + i))) return std::nullopt;
            const double noise = deviations_of_noise * comparison.noise(comparison.exposure(first + i));
            const double scale = is_fate ? time / runs / event.samples[i].accumulators.time : 1;
            sizes.push_back(scale * std::max(0.0, std::abs(comparison.excess(first + i)) - noise));
        }
        const Sizes size = sizes_of(sizes);
        if (size.largest == 0) continue;
        expected += std::min(safety_factor * event.rate * (is_fate ? runs : time) * size.mean,
                             missed * event.weight * size.largest);
        largest = std::max(largest, event.weight * size.largest);
    }
    return lasting + std::min(expected, missed * largest) / comparison.total();
}

}  // namespace pnsim::statistics
