// Observations in the form in which laws are fitted to them: sorted, counted, and with the way they were rounded.

#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace pnsim::fitting {

/// A distribution with fixed parameters.
struct Law {
    /// Takes a positive x and its logarithm. A discrete law gives its probability divided by the step of its values.
    std::function<double(double, double)> log_density;
    std::function<double(double)> cdf;  ///< is called only with a positive x
    double mean = 0;
    double sd = 0;
    std::vector<double> arguments;  ///< the numbers in its expression
};

/// How durations were rounded.
struct Rounding {
    double step = 0;  ///< 0 if they were not
    /// Each is the difference of two rounded moments. It may then be off by a whole step, and not only by half of one.
    bool of_moments = false;
};

/// A sample of durations. Equal values form one group. So do close ones if there are thousands of different values,
/// which makes the cost of a likelihood independent of the sample's size.
class GroupedData {
public:
    struct Group {
        double low = 0;
        double high = 0;
        double mean = 0;
        double log_mean = 0;
        double count = 0;
    };

    /// There must be values, and none may be negative. If the rounding is not given, the values show it.
    GroupedData(std::vector<double> values, std::optional<Rounding> rounding);

    [[nodiscard]] const std::vector<double>& sorted() const { return sorted_; }
    [[nodiscard]] const std::vector<Group>& groups() const { return groups_; }
    [[nodiscard]] const Rounding& rounding() const { return rounding_; }
    [[nodiscard]] double count() const { return static_cast<double>(sorted_.size()); }
    [[nodiscard]] double mean() const { return mean_; }
    [[nodiscard]] double sd() const { return sd_; }
    [[nodiscard]] double quantile(double share) const;

    /// The probability that a draw of the law, once it is rounded like the data, is at most this multiple of the step.
    [[nodiscard]] double probability_up_to(const Law& law, double value) const;
    /// The probability of a rounded value is divided by the step, so that it can be compared with a density.
    [[nodiscard]] double log_likelihood(const Law& law) const;
    [[nodiscard]] double ks_distance(const Law& law) const;
    /// The correlation of each value's rank with that of the next. `values` are the sample in its first order.
    [[nodiscard]] double rank_autocorrelation(std::span<const double> values) const;

private:
    void make_groups();
    [[nodiscard]] bool needs_its_interval(std::size_t group) const;

    std::vector<double> sorted_;
    std::vector<Group> groups_;
    Rounding rounding_;
    double mean_ = 0;
    double sd_ = 0;
};

}  // namespace pnsim::fitting
