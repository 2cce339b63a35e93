#pragma once

#include <cstddef>
#include <vector>

#include "pnsim/results/results.hpp"

namespace pnsim::statistics {

/// A weighted sum of figures from results that have one seed, with an interval that allows for their common runs.
class Combination {
public:
    Combination() = default;
    /// The figure must have a value and a half-width. Without a scatter under `id`, its half-width counts in full,
    /// which holds however the figures move together.
    Combination(const Results& results, const std::string& id, const Estimate& figure);

    void add(const Combination& other, double weight);

    [[nodiscard]] double value() const { return value_; }
    /// Of Student's t; 0 if nothing in it is random.
    [[nodiscard]] std::size_t degrees() const { return errors_.empty() ? 0 : degrees_; }
    [[nodiscard]] double half_width(double t) const;
    [[nodiscard]] Estimate estimate(double confidence) const;

private:
    double value_ = 0;
    double slack_ = 0;
    std::vector<double> errors_;
    double grain_ = 0;  ///< the greatest of the parts' usual errors in one record
    std::size_t degrees_ = SIZE_MAX;
};

}  // namespace pnsim::statistics
