// What a sweep found. docs/sweep.md defines each figure.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pnsim/results/results.hpp"

namespace pnsim {

enum class GoalVerdict : std::uint8_t { met, undecided, missed };

struct SweepPoint {
    std::vector<std::string> values;  ///< one for each factor
    Results results;
    std::optional<GoalVerdict> goal;
};

/// A least-squares fit, on factors coded from -1 to +1.
struct Fit {
    struct Coefficient {
        std::string term;  ///< "1", "a" or "a*b"
        Estimate value;
    };

    std::string measure;
    std::vector<Coefficient> coefficients;
    double largest_residual = 0;
    /// Whether the points' own errors could account for every residual; unknown if there are no more points than terms.
    std::optional<bool> adequate;
};

struct SweepResults {
    std::vector<std::string> factors;
    std::vector<SweepPoint> points;     ///< those that were finished; the last factor changes fastest
    std::optional<std::size_t> chosen;  ///< the first point that surely meets the goals
    std::optional<Fit> fit;
    bool partial = false;
    std::vector<std::string> notes;

    /// "a=1, b=2".
    [[nodiscard]] std::string label(const SweepPoint& point) const;
};

[[nodiscard]] std::string_view name_of(GoalVerdict verdict);

}  // namespace pnsim
