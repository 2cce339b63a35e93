#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pnsim/experiment/sweep.hpp"

namespace pnsim::experiment {

/// Throws Error for none, or too many.
void require_factors(std::size_t count);

/// The points of a sweep, numbered: each row of its plan with each combination of its factors, the last of which
/// changes fastest.
class Points {
public:
    /// Throws Error for a factor that comes twice, and beyond SweepOptions::most_points.
    explicit Points(const SweepOptions& options);

    [[nodiscard]] std::size_t size() const { return rows_ * combinations_; }
    /// The plan's, then the others.
    [[nodiscard]] const std::vector<std::string>& factors() const { return factors_; }
    [[nodiscard]] bool is_label(std::size_t factor) const;
    [[nodiscard]] std::vector<std::string> values(std::size_t point) const;
    /// Null without a plan.
    [[nodiscard]] const SweepPlan::Row* row(std::size_t point) const;
    /// Whether each row of the plan is searched for a goal, and not all points in one go.
    [[nodiscard]] bool searches_rows() const;
    /// How many points in a row one worker takes in turn: a search, or else a single one.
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
