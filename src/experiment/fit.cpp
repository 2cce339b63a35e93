#include "experiment/fit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/words.hpp"

namespace pnsim::experiment {
namespace {

/// From -1 for the least value to +1 for the greatest; empty if they are all the same.
std::vector<double> coded(const Factor& factor) {
    if (factor.values.size() == 1) return {};
    std::vector<double> levels;
    for (const std::string& text : factor.values) {
        const auto value = as_number(text);
        if (!value) {
            throw Error(SourcePosition::in("--fit"),
                        "the value " + quote(text) + " of " + quote(factor.name) + " is not a plain number",
                        "Vary a parameter, by numbers");
        }
        levels.push_back(*value);
    }
    const auto [least, greatest] = std::ranges::minmax(levels);
    if (least == greatest) return {};
    for (double& level : levels) level = 2 * (level - least) / (greatest - least) - 1;
    return levels;
}

void add(std::vector<double>& total, const std::vector<double>& part, double factor) {
    for (std::size_t i = 0; i < part.size(); ++i) total[i] += factor * part[i];
}

std::vector<double> product(std::vector<double> left, const std::vector<double>& right) {
    for (std::size_t i = 0; i < left.size(); ++i) left[i] *= right[i];
    return left;
}

std::vector<double> projection_on(std::vector<double> column) {
    const double squares = std::inner_product(column.begin(), column.end(), column.begin(), 0.0);
    for (double& value : column) value /= squares;
    return column;
}

}  // namespace

std::vector<std::size_t> levels_at(std::span<const Factor> factors, std::size_t point) {
    std::vector<std::size_t> levels(factors.size());
    for (std::size_t f = factors.size(); f-- > 0; point /= factors[f].values.size()) {
        levels[f] = point % factors[f].values.size();
    }
    return levels;
}

std::size_t points_of(std::span<const Factor> factors) {
    std::size_t points = 1;
    for (const Factor& factor : factors) {
        points *= factor.values.size();
        if (points <= SweepOptions::most_points) continue;
        throw Error(SourcePosition::in("--vary"),
                    "the grid has more than " + std::to_string(SweepOptions::most_points) + " points",
                    "Give fewer values");
    }
    return points;
}

// On a whole grid the centred factors and their products are orthogonal, so each coefficient is a projection. Moving
// the centre back to 0 then shifts parts of the higher terms into the lower.
Regression::Regression(std::span<const Factor> factors) {
    const std::size_t points = points_of(factors);
    const std::vector<double> ones(points, 1);
    terms_.push_back({"1", ones, projection_on(ones)});
    std::vector<double> means{0};  // both by term
    std::vector<std::vector<double>> centred{ones};
    for (std::size_t f = 0; f < factors.size(); ++f) {
        const std::vector<double> levels = coded(factors[f]);
        if (levels.empty()) continue;
        std::vector<double> values(points);
        for (std::size_t p = 0; p < points; ++p) values[p] = levels[levels_at(factors, p)[f]];
        means.push_back(std::accumulate(levels.begin(), levels.end(), 0.0) / static_cast<double>(levels.size()));
        add(centred.emplace_back(values), ones, -means.back());
        terms_.push_back({factors[f].name, std::move(values), projection_on(centred.back())});
        add(terms_.front().weights, terms_.back().weights, -means.back());
    }
    for (std::size_t a = 1; a < means.size(); ++a) {
        for (std::size_t b = a + 1; b < means.size(); ++b) {
            Term pair{terms_[a].name + "*" + terms_[b].name, product(terms_[a].values, terms_[b].values),
                      projection_on(product(centred[a], centred[b]))};
            add(terms_[a].weights, pair.weights, -means[b]);
            add(terms_[b].weights, pair.weights, -means[a]);
            add(terms_.front().weights, pair.weights, means[a] * means[b]);
            terms_.push_back(std::move(pair));
        }
    }
}

// The points share random numbers, so their errors are not independent. Half-widths are therefore added, not squared:
// that holds whatever the correlation.
std::optional<Fit> Regression::fit(const std::string& measure, std::span<const SweepPoint> points) const {
    std::vector<double> responses;
    std::vector<double> widths;
    for (const SweepPoint& point : points) {
        if (point.results.measures.empty()) return std::nullopt;
        const Estimate& response = point.results.measure(measure);
        if (!response.has_value() || !response.half_width) return std::nullopt;
        responses.push_back(response.value);
        widths.push_back(*response.half_width + 1e-13 * std::abs(response.value));
    }
    Fit found{.measure = measure};
    std::vector<double> residuals = responses;
    std::vector<double> allowed = widths;
    for (const Term& term : terms_) {
        double value = 0;
        double width = 0;
        for (std::size_t p = 0; p < points.size(); ++p) {
            value += term.weights[p] * responses[p];
            width += std::abs(term.weights[p]) * widths[p];
        }
        found.coefficients.push_back({term.name, {value, width}});
        add(residuals, term.values, -value);
        for (std::size_t p = 0; p < points.size(); ++p) allowed[p] += std::abs(term.values[p]) * width;
    }
    if (points.size() == terms_.size()) return found;
    found.adequate = true;
    for (std::size_t p = 0; p < points.size(); ++p) {
        found.largest_residual = std::max(found.largest_residual, std::abs(residuals[p]));
        if (std::abs(residuals[p]) > allowed[p]) found.adequate = false;
    }
    return found;
}

}  // namespace pnsim::experiment
