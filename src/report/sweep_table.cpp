#include <fmt/format.h>

#include "model/words.hpp"
#include "report/grid.hpp"
#include "report/series.hpp"

namespace pnsim {
namespace {

report::Series points_of(const SweepResults& sweep) {
    report::Series series{sweep.factors};
    series.headings.emplace_back("outcome");
    if (!sweep.points.empty() && sweep.points.front().goal) series.headings.emplace_back("goal");
    for (const SweepPoint& point : sweep.points) {
        std::vector<std::string> keys = point.values;
        keys.emplace_back(point.results.partial ? "partial" : name_of(point.results.outcome));
        if (point.goal) keys.emplace_back(name_of(*point.goal));
        series.rows.push_back({std::move(keys), &point.results});
    }
    return series;
}

std::string headline(const SweepResults& sweep) {
    const std::string points = report::counted(sweep.points.size(), "point");
    if (sweep.chosen) {
        return "The first point that surely meets the goal is " + printable(sweep.label(sweep.points[*sweep.chosen])) +
               ".";
    }
    if (sweep.partial) return "PARTIAL: the work was cut short, with " + points + ".";
    return !sweep.points.empty() && sweep.points.front().goal ? "No point surely meets the goal." : points + ".";
}

std::string fit_text(const Fit& fit) {
    report::Grid grid;
    for (const Fit::Coefficient& one : fit.coefficients) grid.add({one.term, as_text(one.value)});
    const std::string text = "\nFit of " + printable(fit.measure) + ", with factors from -1 to +1\n" + grid.text();
    if (!fit.adequate) return text + "  There are as many terms as points, so the fit cannot be tested.\n";
    return text + fmt::format("  It is off by up to {:.3g}, which the points' errors {} explain.\n",
                              fit.largest_residual, *fit.adequate ? "could" : "do NOT");
}

}  // namespace

std::string as_table(const SweepResults& sweep, const TableOptions& options) {
    std::string text = headline(sweep) + "\n";
    if (sweep.points.empty()) return text;
    text += "\n" + points_of(sweep).table(options) + (sweep.fit ? fit_text(*sweep.fit) : "");
    const Results& first = sweep.points.front().results;
    text += first.states
                ? "\nSolved exactly."
                : fmt::format("\n± gives {:g}% confidence intervals; seed {}.", 100 * first.confidence, first.seed);
    if (!first.time_unit.empty())
        text += fmt::format(" Times are in {0}, and rates per {0}.", printable(first.time_unit));
    return text + "\n";
}

std::string as_csv(const SweepResults& sweep) { return points_of(sweep).csv(); }

}  // namespace pnsim
