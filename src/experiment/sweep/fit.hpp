#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "experiment/sweep/points.hpp"

namespace pnsim::experiment {

/// Least squares with a constant, each factor, and each product of two that the points can tell from the rest.
class Regression {
public:
    /// Throws Error if a factor has no order to its values, or if the points cannot tell the factors apart.
    explicit Regression(const Points& points);

    /// Nothing if the measure lacks a value or an interval at some point.
    [[nodiscard]] std::optional<Fit> fit(const std::string& measure, std::span<const SweepPoint> points) const;
    /// The products were left out, because there are too few points or too many factors.
    [[nodiscard]] bool lacks_products() const { return lacks_products_; }

private:
    using Column = std::vector<double>;  ///< by point
    struct Term {
        std::string name;
        Column values;
        Column residue;  ///< what the earlier terms do not explain of the values
        Column shares;   ///< how much of each earlier residue is in the values
    };

    /// False if the earlier terms explain it.
    bool add(std::string name, Column values);
    bool add_product(const Term& left, const Term& right);
    /// For each term, the weights of the responses in its coefficient.
    [[nodiscard]] std::vector<Column> weights() const;

    std::vector<Term> terms_;
    std::size_t factors_ = 0;  ///< terms 1 to this
    std::vector<Fit::Alias> aliases_;
    bool lacks_products_ = false;
};

}  // namespace pnsim::experiment
