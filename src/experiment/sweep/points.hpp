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
/// changes fastest. Those that fail SweepOptions::where have no number.
class Points {
public:
    /// Throws Error if a factor occurs twice, or if there are no points or more than SweepOptions::most_points.
    Points(const Net& net, const SweepOptions& options);

    [[nodiscard]] std::size_t size() const { return kept_.size(); }
    /// The names of the plan's factors, followed by the others.
    [[nodiscard]] const std::vector<std::string>& factors() const { return factors_; }
    [[nodiscard]] bool is_label(std::size_t factor) const;
    [[nodiscard]] std::vector<std::string> values(std::size_t point) const;
    /// The row of the plan that the point belongs to, or null if there is no plan.
    [[nodiscard]] const SweepPlan::Row* row(std::size_t point) const;
    /// Whether each row of the plan has its own search for the goal or the best point. Otherwise one search covers all
    /// points.
    [[nodiscard]] bool searches_rows() const;
    /// The number after the last point of the search that this point belongs to.
    [[nodiscard]] std::size_t end_of_search(std::size_t point) const;
    /// The same if the search stops at the first point that meets a goal. Otherwise each point is a job of its own.
    [[nodiscard]] std::size_t end_of_job(std::size_t point) const;
    /// The flat net with the point's values. Throws Error.
    [[nodiscard]] Net net_at(std::size_t point) const;

    /// For each point, the one that SweepOptions::baseline compares it with. Throws Error if none has its values.
    [[nodiscard]] std::vector<std::optional<std::size_t>> baselines() const;

private:
    [[nodiscard]] bool meets_conditions(std::size_t point) const;

    const Net& net_;
    const SweepOptions& options_;
    std::vector<std::string> factors_;
    std::size_t rows_ = 1;
    std::size_t combinations_ = 1;
    std::vector<std::size_t> kept_;  ///< each point's number in the whole grid
};

}  // namespace pnsim::experiment
