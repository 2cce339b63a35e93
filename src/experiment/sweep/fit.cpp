// Fits a linear metamodel to the points of a sweep, with intervals that allow for common random numbers.

#include "experiment/sweep/fit.hpp"

#include <algorithm>
#include <cmath>

#include "results/key_figures.hpp"
#include "statistics/combination.hpp"
#include "statistics/student.hpp"
#include "statistics/sums.hpp"
#include "support/words.hpp"

namespace pnsim::experiment {
namespace {

using Column = std::vector<double>;
using statistics::Combination;
using statistics::dot;

constexpr std::size_t max_factors_with_products = 20;

/// Codes the values of a factor from -1 for the least to +1 for the greatest. Of two words, the first is -1 and the
/// second +1. The result is empty if all values are the same.
Column coded(const std::string& name, const std::vector<std::string>& values) {
    const auto word = std::ranges::find_if(values, [](const std::string& text) { return !as_number(text); });
    const auto second = std::ranges::find_if(values, [&](const std::string& text) { return text != values.front(); });
    Column levels;
    for (const std::string& text : values) {
        if (word != values.end() && text != values.front() && text != *second) {
            throw Error(SourcePosition::in("`SweepOptions::fit`"),
                        "the value " + quote(*word) + " of " + quote(name) + " is not a plain number",
                        "Vary a parameter by numbers, or give just two values");
        }
        levels.push_back(word == values.end() ? *as_number(text) : static_cast<double>(text != values.front()));
    }
    const auto [least, greatest] = std::ranges::minmax(levels);
    if (least == greatest) return {};
    for (double& level : levels) level = 2 * (level - least) / (greatest - least) - 1;
    return levels;
}

Column centred(Column column) {
    const double mean = statistics::sum(column) / static_cast<double>(column.size());
    for (double& value : column) value -= mean;
    return column;
}

Combination weighted(const std::vector<Combination>& responses, const Column& weights) {
    Combination sum;
    for (std::size_t p = 0; p < responses.size(); ++p) sum.add(responses[p], weights[p]);
    return sum;
}

/// Pearson's correlation, with an interval by the delta method. `y` holds the centred responses.
Estimate correlation(const Column& factor, const Column& y, const std::vector<Combination>& responses, double level) {
    const Column x = centred(factor);
    const double norms = std::sqrt(dot(x, x) * dot(y, y));
    const double r = dot(x, y) / norms;
    Column slopes(x.size());
    statistics::add(slopes, x, 1 / norms);
    statistics::add(slopes, y, -r / dot(y, y));
    return {r, weighted(responses, slopes).estimate(level).half_width};
}

}  // namespace

Regression::Regression(const Points& points) {
    std::vector<std::vector<std::string>> by_factor(points.factors().size());
    for (std::size_t p = 0; p < points.size(); ++p) {
        std::vector<std::string> values = points.values(p);
        for (std::size_t f = 0; f < values.size(); ++f) by_factor[f].push_back(std::move(values[f]));
    }
    add("1", Column(points.size(), 1));
    for (std::size_t f = 0; f < by_factor.size(); ++f) {
        const std::string& name = points.factors()[f];
        Column levels = points.is_label(f) ? Column{} : coded(name, by_factor[f]);
        if (levels.empty() || add(name, std::move(levels))) continue;
        throw Error(SourcePosition::in("`SweepOptions::fit`"),
                    "these points cannot tell " + quote(name) + " from the factors before it",
                    "Add points at which it alone changes");
    }
    factors_ = terms_.size() - 1;
    lacks_products_ = factors_ > max_factors_with_products;
    for (std::size_t a = 1; a <= factors_ && !lacks_products_; ++a) {
        for (std::size_t b = a + 1; b <= factors_ && !lacks_products_; ++b) {
            lacks_products_ = !add_product(terms_[a], terms_[b]);
        }
    }
    if (!lacks_products_) return;
    terms_.resize(factors_ + 1);
    aliases_.clear();
}

// One step of modified Gram-Schmidt. Terms are taken in order, so of two aliased terms the simpler is kept.
bool Regression::add(std::string name, Column values) {
    Term term{.name = std::move(name), .values = std::move(values)};
    term.orthogonal = term.values;
    for (const Term& earlier : terms_) {
        term.projections.push_back(dot(term.orthogonal, earlier.orthogonal) /
                                   dot(earlier.orthogonal, earlier.orthogonal));
        statistics::add(term.orthogonal, earlier.orthogonal, -term.projections.back());
    }
    if (dot(term.orthogonal, term.orthogonal) <= 1e-14 * dot(term.values, term.values)) return false;
    terms_.push_back(std::move(term));
    return true;
}

bool Regression::add_product(const Term& left, const Term& right) {
    std::string name = left.name + "*" + right.name;
    Column values = left.values;
    for (std::size_t p = 0; p < values.size(); ++p) values[p] *= right.values[p];
    for (const Term& term : terms_) {
        const auto is_times = [&](double sign) {
            return std::ranges::equal(values, term.values, [&](double a, double b) { return a == sign * b; });
        };
        if (!is_times(1) && !is_times(-1)) continue;
        aliases_.push_back({term.name, (is_times(1) ? "" : "-") + name});
        return true;
    }
    return add(std::move(name), std::move(values));
}

std::vector<Column> Regression::weights() const {
    std::vector<Column> all(terms_.size());
    for (std::size_t t = terms_.size(); t-- > 0;) {
        statistics::add(all[t], terms_[t].orthogonal, 1 / dot(terms_[t].orthogonal, terms_[t].orthogonal));
        for (std::size_t later = t + 1; later < terms_.size(); ++later) {
            statistics::add(all[t], all[later], -terms_[later].projections[t]);
        }
    }
    return all;
}

std::optional<Fit> Regression::fit(const std::string& measure, std::span<const SweepPoint> points) const {
    std::vector<Combination> responses;
    Column values;
    for (const SweepPoint& point : points) {
        if (point.results.measures.empty()) return std::nullopt;
        const Estimate& response = point.results.measure(measure);
        if (!response.has_value() || !response.half_width) return std::nullopt;
        responses.emplace_back(point.results, figure_id(FigureKind::measure, measure), response);
        values.push_back(response.value);
    }
    const double level = points.front().results.confidence;
    Fit found{.measure = measure, .aliases = aliases_};
    std::vector<Combination> residuals = responses;
    const std::vector<Column> all_weights = weights();
    for (std::size_t t = 0; t < terms_.size(); ++t) {
        const Combination coefficient = weighted(responses, all_weights[t]);
        found.coefficients.push_back({terms_[t].name, coefficient.estimate(level)});
        for (std::size_t p = 0; p < points.size(); ++p) residuals[p].add(coefficient, -terms_[t].values[p]);
    }
    const Column y = centred(values);
    const bool varies = dot(y, y) > 1e-24 * dot(values, values);
    for (std::size_t f = 1; varies && f <= factors_; ++f) {
        found.correlations.push_back({terms_[f].name, correlation(terms_[f].values, y, responses, level)});
    }
    if (points.size() == terms_.size()) return found;

    // The F test for lack of fit assumes independent errors, which common random numbers violate. Instead, each
    // residual is tested against its own interval, with the Bonferroni correction.
    const std::size_t degrees = residuals.front().degrees();
    const double t = degrees > 0 ? statistics::student_t((1 - level) / static_cast<double>(y.size()), degrees) : 0;
    double unexplained = 0;
    found.adequate = true;
    for (const Combination& residual : residuals) {
        found.largest_residual = std::max(found.largest_residual, std::abs(residual.value()));
        unexplained += residual.value() * residual.value();
        if (std::abs(residual.value()) > residual.half_width(t)) found.adequate = false;
    }
    if (varies) found.r_squared = 1 - unexplained / dot(y, y);
    return found;
}

}  // namespace pnsim::experiment
