// Sums the residuals of several figures replication by replication, and applies Student's t to the sums.

#include "statistics/combination.hpp"

#include <algorithm>
#include <cmath>

#include "statistics/student.hpp"
#include "statistics/sums.hpp"

namespace pnsim::statistics {

Combination::Combination(const Results& results, const std::string& id, const Estimate& figure)
    : value_(figure.value), slack_(figure.half_width.value()) {
    const auto residuals = std::ranges::find(results.residuals, id, &Residuals::figure);
    if (residuals != results.residuals.end()) {
        errors_ = residuals->errors;
        slack_ = residuals->slack;
        degrees_ = residuals->degrees;
        typical_residual_ = std::sqrt(dot(errors_, errors_) / static_cast<double>(errors_.size()));
    }
    slack_ += 1e-13 * std::abs(value_);  // Allow for rounding.
}

// Record i holds the runs whose number is i modulo the number of records. Folding the longer list onto the shorter
// therefore pairs the runs that share random numbers, and keeps the sums independent of each other.
void Combination::add(const Combination& other, double weight) {
    value_ += weight * other.value_;
    slack_ += std::abs(weight) * other.slack_;
    if (other.errors_.empty()) return;
    typical_residual_ = std::max(typical_residual_, std::abs(weight) * other.typical_residual_);
    degrees_ = std::min(degrees_, other.degrees_);
    const std::size_t units = errors_.empty() ? other.errors_.size() : std::min(errors_.size(), other.errors_.size());
    for (std::size_t i = units; i < errors_.size(); ++i) errors_[i % units] += errors_[i];
    errors_.resize(units);
    for (std::size_t first = 0; first < other.errors_.size(); first += units) {
        const std::size_t count = std::min(units, other.errors_.size() - first);
        for (std::size_t i = 0; i < count; ++i) errors_[i] += weight * other.errors_[first + i];
    }
}

double Combination::half_width(double t) const {
    if (errors_.empty()) return slack_;
    const auto n = static_cast<double>(errors_.size());
    double squares = 0;
    double fourths = 0;
    for (const double error : errors_) {
        squares += error * error;
        fourths += error * error * error * error;
    }
    const double normal = t * std::sqrt(n / (n - 1) * squares);
    // If only a few runs tell the points apart, the sum is far from normal, so it is widened like a Poisson count, as
    // in Estimator::ratio. The kurtosis gives the effective number of runs, which is n / 3 for normal errors. The few
    // differences seen may be small by chance, so one event is taken to be at least a typical residual.
    const double effective_runs = fourths > 0 ? squares * squares / fourths : n;
    const double event = std::max(typical_residual_, std::sqrt(squares / effective_runs));
    return normal + slack_ + (effective_runs < n / 5 ? poisson_excess(t) * event : 0);
}

Estimate Combination::estimate(double confidence) const {
    return {value_, half_width(degrees() > 0 ? student_t(1 - confidence, degrees()) : 0)};
}

}  // namespace pnsim::statistics
