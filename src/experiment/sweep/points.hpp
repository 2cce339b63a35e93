// The numbering of the points of a sweep.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pnsim/experiment/sweep.hpp"

namespace pnsim::experiment {

/// Throws Error if the number of factors is zero or too large.
void require_factors(std::size_t count);

/// The points of a sweep, numbered: each row of its plan with each combination of its factors, the last of which
/// changes fastest.
class Points {
public:
    /// Throws Error if a factor occurs twice, or if there are more than SweepOptions::most_points points.
    explicit Points(const SweepOptions& options);

    [[nodiscard]] std::size_t size() const { return rows_ * combinations_; }
    /// The names of the plan's factors, followed by the others.
    [[nodiscard]] const std::vector<std::string>& factors() const { return factors_; }
    [[nodiscard]] bool is_label(std::size_t factor) const;
    [[nodiscard]] std::vector<std::string> values(std::size_t point) const;
    /// The row of the plan that the point belongs to, or null if there is no plan.
    [[nodiscard]] const SweepPlan::Row* row(std::size_t point) const;
    /// Whether each row of the plan has its own search for the goal. Otherwise one search covers all points.
    [[nodiscard]] bool searches_rows() const;
    /// The number of consecutive points in one job: a whole search if there is a goal, and otherwise 1.
    [[nodiscard]] std::size_t stretch() const;

    /// For each point, the one that SweepOptions::baseline compares it with. Throws Error if none has its values.
    [[nodiscard]] std::vector<std::optional<std::size_t>> baselines() const;

private:
    const SweepOptions& options_;
    std::vector<std::string> factors_;
    std::size_t rows_ = 1;
    std::size_t combinations_ = 1;
};

}  // namespace pnsim::experiment
