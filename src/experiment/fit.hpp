#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "pnsim/experiment/sweep.hpp"

namespace pnsim::experiment {

/// Least squares on a whole grid, with a constant, each factor, and each product of two.
class Regression {
public:
    /// Throws Error if a factor that varies has a value that is not a number.
    explicit Regression(std::span<const Factor> factors);

    /// Nothing if the measure lacks a value or an interval at some point.
    [[nodiscard]] std::optional<Fit> fit(const std::string& measure, std::span<const SweepPoint> points) const;

private:
    struct Term {
        std::string name;
        std::vector<double> values;   ///< by point
        std::vector<double> weights;  ///< the coefficient is the sum of these times the responses
    };

    std::vector<Term> terms_;
};

/// The index of each factor's value at that point of the grid. The last factor changes fastest.
[[nodiscard]] std::vector<std::size_t> levels_at(std::span<const Factor> factors, std::size_t point);
/// Throws Error beyond SweepOptions::most_points.
[[nodiscard]] std::size_t points_of(std::span<const Factor> factors);

}  // namespace pnsim::experiment
