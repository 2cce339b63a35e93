// The regression of a measure on the factors of a sweep.

#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "experiment/sweep/points.hpp"

namespace pnsim::experiment {

/// A least-squares model with a constant, the main effects, and the two-factor interactions if they can be estimated.
class Regression {
public:
    /// Throws Error if a factor has no order to its values, or if the points cannot tell the factors apart.
    explicit Regression(const Points& points);

    /// Returns nothing if the measure lacks a value or an interval at some point.
    [[nodiscard]] std::optional<Fit> fit(const std::string& measure, std::span<const SweepPoint> points) const;
    /// Whether the interactions were left out, because there are too few points or too many factors.
    [[nodiscard]] bool lacks_products() const { return lacks_products_; }

private:
    using Column = std::vector<double>;  ///< by point
    /// One column of the design matrix, with its part of the QR decomposition.
    struct Term {
        std::string name;
        Column values;
        Column orthogonal;   ///< the part of `values` that is orthogonal to the earlier terms
        Column projections;  ///< the coefficient of each earlier term's `orthogonal` in `values`
    };

    /// Adds a term. Returns false, and adds nothing, if it is a linear combination of the earlier terms.
    bool add(std::string name, Column values);
    bool add_product(const Term& left, const Term& right);
    /// For each term, the weights of the responses in its coefficient.
    [[nodiscard]] std::vector<Column> weights() const;

    std::vector<Term> terms_;
    std::size_t factors_ = 0;  ///< the main effects are the terms from 1 to this
    std::vector<Fit::Alias> aliases_;
    bool lacks_products_ = false;
};

}  // namespace pnsim::experiment
