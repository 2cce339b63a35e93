// Confidence intervals for linear combinations of figures that were simulated with common random numbers.

#pragma once

#include <cstddef>
#include <vector>

#include "pnsim/results/results.hpp"

namespace pnsim::statistics {

/// A weighted sum of figures from results that share a seed. Its interval allows for their correlation.
class Combination {
public:
    Combination() = default;
    /// The figure must have a value and a half-width. If `results` has no residuals under `id`, the whole half-width is
    /// added, which is safe whatever the correlation.
    Combination(const Results& results, const std::string& id, const Estimate& figure);

    void add(const Combination& other, double weight);

    [[nodiscard]] double value() const { return value_; }
    /// The degrees of freedom of Student's t, or 0 if no term is random.
    [[nodiscard]] std::size_t degrees() const { return errors_.empty() ? 0 : degrees_; }
    [[nodiscard]] double half_width(double t) const;
    [[nodiscard]] Estimate estimate(double confidence) const;

private:
    double value_ = 0;
    double slack_ = 0;
    std::vector<double> errors_;
    double typical_residual_ = 0;  ///< the largest root mean square residual of any term
    std::size_t degrees_ = SIZE_MAX;
};

}  // namespace pnsim::statistics
