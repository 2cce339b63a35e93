// The results of a sweep over the values of some factors. docs/guides/sweep.md defines each figure.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pnsim/results/results.hpp"
#include "pnsim/support/diagnostic.hpp"

namespace pnsim {

/// Whether a point surely meets the goals, surely misses them, or cannot be told to do either.
enum class GoalVerdict : std::uint8_t { met, undecided, missed };

/// The measure by which a sweep chooses its best point.
struct Objective {
    std::string measure;
    bool maximize = false;
};

/// How a point compares with the best of a sweep that has an objective.
enum class Standing : std::uint8_t {
    best,
    tied,        ///< It may be as good as the best, or better: the runs cannot tell.
    worse,       ///< It is surely worse than the best.
    infeasible,  ///< It is unstable, or surely misses a goal.
    unknown,     ///< It is invalid, or the objective has no value or no interval there.
};

/// A figure of a point minus the same figure of its baseline.
struct Difference {
    /// The heading of the figure's column.
    std::string figure;
    Estimate value;
};

/// One combination of factor values, and the results for it.
struct SweepPoint {
    std::vector<std::string> values;  ///< one for each factor
    Results results;
    std::optional<GoalVerdict> goal;
    std::string signs;                    ///< its row of a two-level plan's matrix: '-' or '+' for each factor
    std::optional<std::size_t> baseline;  ///< the point that it is compared with, which may be itself
    std::vector<Difference> differences;
    std::optional<Standing> standing;  ///< if the sweep has an objective

    /// Whether it is the answer of its search: the best point, or else the first that meets the goals.
    [[nodiscard]] bool is_chosen() const { return standing ? standing == Standing::best : goal == GoalVerdict::met; }
    [[nodiscard]] bool is_invalid() const { return results.outcome == Outcome::invalid; }
};

/// A least-squares fit, on factors coded from -1 to +1.
struct Fit {
    /// The estimate that belongs to one term of the fit.
    struct Coefficient {
        std::string term;  ///< "1", "a" or "a*b"
        Estimate value;
    };
    /// An interaction that the plan confounds with a term, so that the term's coefficient includes both.
    struct Alias {
        std::string term;
        std::string product;  ///< "b*c", or "-b*c"
    };

    std::string measure;
    std::vector<Coefficient> coefficients;
    double largest_residual = 0;
    /// Whether the points' own errors could account for every residual; unknown if there are no more points than terms.
    std::optional<bool> adequate;
    std::vector<Coefficient> correlations;  ///< of each factor with the measure, over the points
    std::optional<double> r_squared;        ///< the share of the measure's variation that the fit explains
    std::vector<Alias> aliases;
};

/// A measure that reports show first, because a goal or the fit uses it or the user asked for it.
struct Focus {
    std::string measure;
    /// The goal's threshold, if that is a plain number.
    std::optional<double> bound;
    std::string goal;  ///< as it was written; empty if the measure is in no goal
    bool is_lower_bound = false;
};

/// Everything that a sweep found.
struct SweepResults {
    std::vector<std::string> factors;
    std::vector<SweepPoint> points;     ///< those that were finished; the last factor changes fastest
    std::optional<std::size_t> chosen;  ///< the first point that `is_chosen`
    std::optional<Fit> fit;
    bool partial = false;
    Notes notes;
    bool unfinished = false;  ///< it is partial because points remain to be tried
    /// The name of the plan. It is empty for a full grid.
    std::string plan;
    std::vector<std::string> generators;
    /// If each row of a plan was searched, how many of the first factors make a row; else 0.
    std::size_t row_factors = 0;
    /// The number of rows that were to be searched.
    std::size_t rows = 0;
    std::vector<Focus> focus;
    Provenance provenance;  ///< that of the first point that could be set up
    std::optional<Objective> objective;

    /// Returns the factor values of a point, as in "a=1, b=2".
    [[nodiscard]] std::string label(const SweepPoint& point) const;
    [[nodiscard]] std::size_t invalid_points() const;
    /// The results of the first point that is not invalid; null if there is none.
    [[nodiscard]] const Results* first_valid() const;
};

[[nodiscard]] std::string_view name_of(GoalVerdict verdict);
[[nodiscard]] std::string_view name_of(Standing standing);

}  // namespace pnsim
