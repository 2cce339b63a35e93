// Builds the report of a sweep: its tables, its CSV and the one-line summary of a point.
#include <fmt/format.h>

#include <algorithm>

#include "report/series.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

using report::counted;
using report::Document;
using report::Grid;

/// Names the best point of a finished sweep, and those that may be as good.
std::string choice_headline(const SweepResults& sweep) {
    const std::string measure = printable(sweep.objective->measure);
    const bool has_goals = sweep.points.front().goal.has_value();
    const std::string best = (sweep.objective->maximize ? "the greatest " : "the least ") + measure;
    const std::string among = has_goals ? " among those that surely meet the goal" : "";
    std::vector<std::string> tied;
    for (const SweepPoint& point : sweep.points) {
        if (point.standing == Standing::tied) tied.push_back("(" + printable(sweep.label(point)) + ")");
    }
    const std::string ties =
        tied.empty() ? "" : (tied.size() == 1 ? " The point " : " The points ") + listed(tied) + " may be as good.";
    if (sweep.row_factors > 0) {
        return fmt::format("For {} of {} in the plan, a point has {}{}.",
                           std::ranges::count_if(sweep.points, &SweepPoint::is_chosen), counted(sweep.rows, "row"),
                           best, among) +
               ties;
    }
    if (!sweep.chosen)
        return has_goals ? "No point surely meets the goal." : "No point is stable and has a known " + measure + ".";
    const SweepPoint& chosen = sweep.points[*sweep.chosen];
    return fmt::format("The best point is {}. It has {}{}: {}.", printable(sweep.label(chosen)), best, among,
                       as_text(chosen.results.measure(sweep.objective->measure))) +
           ties;
}

std::string headline(const SweepResults& sweep) {
    if (sweep.objective && !sweep.unfinished && !sweep.points.empty())
        return (sweep.partial ? "PARTIAL: some runs were cut short. " : "") + choice_headline(sweep);
    const std::string points = counted(sweep.points.size(), "point");
    if (sweep.row_factors > 0) {
        const auto met = std::ranges::count_if(sweep.points, &SweepPoint::is_chosen);
        return fmt::format("{}{} of {} in the plan {} a point that surely meets the goal.",
                           sweep.partial ? "PARTIAL: the work was cut short. " : "", met, counted(sweep.rows, "row"),
                           met == 1 ? "has" : "have");
    }
    if (sweep.chosen) {
        return "The first point that surely meets the goal is " + printable(sweep.label(sweep.points[*sweep.chosen])) +
               ".";
    }
    if (sweep.partial) return "PARTIAL: the work was cut short, with " + points + ".";
    if (!sweep.points.empty() && sweep.points.front().goal) return "No point surely meets the goal.";
    return points + (sweep.plan.empty() ? "" : " of a " + printable(sweep.plan)) + ".";
}

/// Adds the design matrix of a two-level plan, if the sweep has one.
void add_matrix(const SweepResults& sweep, Document& document) {
    const std::size_t factors = sweep.points.front().signs.size();
    if (factors == 0) return;
    std::vector<std::string> top{"point"};
    for (std::size_t f = 0; f < factors; ++f) top.push_back(sweep.factors[f]);
    Grid grid(std::move(top), 0);
    for (std::size_t p = 0; p < sweep.points.size(); ++p) {
        std::vector<std::string> row{std::to_string(p + 1)};
        for (const char sign : sweep.points[p].signs) row.emplace_back(1, sign);
        grid.add(std::move(row));
    }
    std::vector<std::string> remarks;
    for (const std::string& generator : sweep.generators) remarks.push_back(printable(generator));
    document.add("Plan matrix", std::move(grid), std::move(remarks));
}

/// The title of the table of differences names the factor values that all the baselines share.
std::string baseline_title(const SweepResults& sweep) {
    std::vector<const SweepPoint*> baselines;
    for (const SweepPoint& point : sweep.points) {
        if (point.baseline) baselines.push_back(&sweep.points[*point.baseline]);
    }
    std::string shared;
    for (std::size_t f = 0; f < sweep.factors.size() && !baselines.empty(); ++f) {
        const std::string& value = baselines.front()->values[f];
        if (std::ranges::any_of(baselines, [&](const SweepPoint* one) { return one->values[f] != value; })) continue;
        shared += (shared.empty() ? "" : ", ") + sweep.factors[f] + "=" + value;
    }
    return "Differences from " + printable(shared) + (sweep.first_valid()->states ? "" : ", paired run by run");
}

void add_fit(const Fit& fit, Document& document) {
    Grid grid({"term", "coefficient", "correlation"});
    for (const auto& [term, value] : fit.coefficients) {
        std::string name = term;
        for (const Fit::Alias& alias : fit.aliases) {
            if (alias.term != term) continue;
            name += alias.product.starts_with('-') ? " - " + alias.product.substr(1) : " + " + alias.product;
        }
        const auto correlation = std::ranges::find(fit.correlations, term, &Fit::Coefficient::term);
        grid.add_cells({name, value, correlation == fit.correlations.end() ? report::Cell("") : correlation->value});
    }
    std::vector<std::string> remarks;
    if (!fit.aliases.empty()) remarks.emplace_back("The plan cannot tell apart the terms of a sum.");
    if (fit.r_squared) remarks.push_back(fmt::format("It explains R² = {:.6g} of the variation.", *fit.r_squared));
    remarks.push_back(fit.adequate ? fmt::format("It is off by up to {:.3g}, which the points' errors {} explain.",
                                                 fit.largest_residual, *fit.adequate ? "could" : "do NOT")
                                   : "There are as many terms as points, so the fit cannot be tested.");
    document.add("Fit of " + printable(fit.measure) + ", with factors from -1 to +1", std::move(grid),
                 std::move(remarks));
}

}  // namespace

Document report::document_of(const SweepResults& sweep, const TableOptions& options) {
    Document document{headline(sweep)};
    if (const std::size_t invalid = sweep.invalid_points(); invalid > 0)
        document.headline += " " + counted(invalid, "point") + (invalid == 1 ? " is" : " are") + " INVALID.";
    if (sweep.first_valid() == nullptr) return document;
    add_matrix(sweep, document);
    const Series series = points_of(sweep, options.most_rows != SIZE_MAX);
    series.add_figures(document, options);
    if (series.rows.size() < sweep.points.size()) {
        document.sections.back().remarks.push_back(options.spelling(
            fmt::format("Each search ended there; `TableOptions::most_rows` shows the {} that were tried.",
                        counted(sweep.points.size(), "point"))));
    }
    series.add_differences(document, baseline_title(sweep), sweep.factors.size(), options);
    if (sweep.fit) add_fit(*sweep.fit, document);
    const Results& first = *sweep.first_valid();
    const std::string legend =
        first.states ? "Solved exactly."
                     : fmt::format("± gives {:g}% confidence intervals; seed {}.", 100 * first.confidence, first.seed);
    document.footer = {legend + document.legend(first.time_unit), line_of(sweep.provenance)};
    return document;
}

std::string as_table(const SweepResults& sweep, const TableOptions& options) {
    return report::document_of(sweep, options).text();
}

std::string as_csv(const SweepResults& sweep) { return report::points_of(sweep, false).csv(); }

std::string as_line(const std::vector<std::string>& factors, const SweepPoint& point) {
    constexpr std::size_t max_figures = 3;
    std::string line = SweepResults{factors}.label(point) + ": ";
    line += point.goal && !point.is_invalid() ? name_of(*point.goal) : name_of(point.results.outcome);
    std::vector<KeyFigure> figures = key_figures(point.results);
    figures.resize(std::min(figures.size(), max_figures));
    for (const KeyFigure& figure : figures) line += ", " + figure.heading() + " " + as_text(*figure.value);
    return printable(line);
}

std::string chosen_as_csv(const SweepResults& sweep) {
    std::string text;
    const auto add_row = [&](const std::vector<std::string>& cells, std::size_t known) {
        for (std::size_t c = 0; c < cells.size(); ++c) text += (c < known ? report::key_cell(cells[c]) : "") + ",";
        text.back() = '\n';
    };
    add_row(sweep.factors, SIZE_MAX);
    for (const SweepPoint* answer : report::answers_of(sweep)) {
        add_row(answer->values, answer->is_chosen() ? SIZE_MAX : sweep.row_factors);
    }
    return text;
}

}  // namespace pnsim
