// Chooses the charts of a sweep: its figures against its factors, as curves or as scatter plots.
#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>

#include "report/intervals.hpp"
#include "report/page/chart.hpp"
#include "support/words.hpp"

namespace pnsim::report {
namespace {

using Column = Series::Column;
using Style = Chart::Style;

constexpr std::size_t max_figures = 6;
constexpr std::size_t max_differences = 2;
constexpr std::size_t max_scatter_charts = 6;

/// The x coordinate of each row for one factor. It is the factor's value if all the values are numbers, and else the
/// index of the value in order of appearance.
struct Abscissa {
    std::size_t factor = 0;
    std::vector<double> x;
    std::vector<std::string> categories;
    std::size_t levels = 0;

    Abscissa(const Series& series, std::size_t index) : factor(index) {
        const bool numeric = std::ranges::all_of(
            series.rows, [&](const Series::Row& row) { return as_number(row.keys[index]).has_value(); });
        std::map<std::string_view, std::size_t> seen;
        for (const Series::Row& row : series.rows) {
            const auto [entry, is_new] = seen.try_emplace(row.keys[index], seen.size());
            if (is_new && !numeric) categories.push_back(row.keys[index]);
            x.push_back(numeric ? *as_number(row.keys[index]) : static_cast<double>(entry->second));
        }
        levels = seen.size();
    }
};

/// The rows that are drawn as one curve.
struct Group {
    std::string name;
    std::vector<std::size_t> rows;
};

/// Chooses the x axis and the curves for a sweep, and makes a chart for each figure that varies.
class SweepPlotter {
public:
    SweepPlotter(const SweepResults& sweep, const Illustrations& shown)
        : sweep_(sweep), series_(points_of(sweep, true)), labels_(sweep, shown), figures_(labels_.figures_in(series_)) {
        for (const SweepPoint& point : sweep.points) points_[&point.results] = &point;
        for (std::size_t f = 0; f < sweep.factors.size(); ++f) axes_.emplace_back(series_, f);
        for (std::size_t r = 0; r < series_.rows.size(); ++r) all_rows_.rows.push_back(r);
    }

    std::vector<Chart> charts() {
        std::vector<Column> columns = varying(series_.figures_to_chart(), max_figures);
        for (Column& column : varying(series_.differences(), max_differences)) {
            for (std::size_t p = 0; sweep_.row_factors == 0 && p < sweep_.points.size(); ++p) {
                if (sweep_.points[p].baseline == p && sweep_.points[p].results.unstable.empty() &&
                    !sweep_.points[p].is_invalid())
                    column.values[p] = {0, 0.0};
            }
            columns.push_back(std::move(column));
        }
        if (sweep_.row_factors > 0) {
            add_search_results();
            for (const Column& column : columns) add(column, axes_.front(), {all_rows_}, Style::curve);
            return std::move(charts_);
        }
        // The x axis is the factor with the most values. A tie goes to the factor that changes fastest.
        const Abscissa& along = *std::max_element(axes_.rbegin(), axes_.rend(),
                                                  [](const auto& a, const auto& b) { return a.levels < b.levels; });
        std::vector<Group> groups = groups_across(along);
        if (groups.size() > 1 &&
            (2 * groups.size() > series_.rows.size() || (along.levels == 2 && groups.size() > Chart::colours))) {
            add_scatter(columns);
            return std::move(charts_);
        }
        const std::size_t all = groups.size();
        for (std::size_t g = 1; all > Chart::colours && g < Chart::colours; ++g) {
            groups[g] = groups[g * (all - 1) / (Chart::colours - 1)];
        }
        groups.resize(std::min(all, Chart::colours));
        for (const Column& column : columns) {
            Chart& chart = add(column, along, groups, along.categories.empty() ? Style::curve : Style::dots);
            if (groups.size() < all) chart.remark += fmt::format("These are {} of {} curves.", groups.size(), all);
        }
        return std::move(charts_);
    }

private:
    /// Drops the columns that are constant within their intervals and not in focus, unless that would drop them all.
    [[nodiscard]] std::vector<Column> varying(std::vector<Column> columns, std::size_t most) const {
        const auto varies = [&](const Column& column) {
            double highest_low = -HUGE_VAL;
            double lowest_high = HUGE_VAL;
            for (const Estimate& one : column.values) {
                if (!one.has_value()) continue;
                const double tolerance = 2 * one.half_width.value_or(0) + 1e-9 * std::abs(one.value);
                highest_low = std::max(highest_low, one.value - tolerance);
                lowest_high = std::min(lowest_high, one.value + tolerance);
            }
            return highest_low > lowest_high || std::ranges::count(sweep_.focus, column.heading, &Focus::measure) > 0;
        };
        if (std::ranges::any_of(columns, varies)) std::erase_if(columns, std::not_fn(varies));
        columns.resize(std::min(columns.size(), most));
        return columns;
    }

    /// Groups the rows that agree in every factor but `along`.
    [[nodiscard]] std::vector<Group> groups_across(const Abscissa& along) const {
        std::vector<Group> groups;
        std::map<std::string, std::size_t> indices;
        for (std::size_t r = 0; r < series_.rows.size(); ++r) {
            std::string name;
            for (const Abscissa& other : axes_) {
                if (&other == &along || other.levels == 1) continue;
                name += (name.empty() ? "" : ", ") + sweep_.factors[other.factor] + "=" +
                        series_.rows[r].keys[other.factor];
            }
            const auto [entry, is_new] = indices.try_emplace(name, groups.size());
            if (is_new) groups.push_back({name});
            groups[entry->second].rows.push_back(r);
        }
        return groups;
    }

    /// Plots the first figures against each factor. This serves when too few points share the values of the other
    /// factors to form curves.
    void add_scatter(const std::vector<Column>& columns) {
        for (const Column& column : columns) {
            if (charts_.size() >= max_scatter_charts) return;
            std::size_t shown = 0;
            for (const Abscissa& axis : axes_) {
                if (axis.levels == 1 || shown++ >= max_scatter_charts) continue;
                Chart& chart = add(column, axis, {all_rows_}, Style::dots);
                chart.remark += "The other factors vary too.";
                if (!sweep_.points.front().signs.empty()) add_main_effect(chart);
            }
        }
    }

    /// A two-level plan is balanced, so the means at a factor's two values differ by its effect.
    static void add_main_effect(Chart& chart) {
        if (!chart.off_scale.empty()) return;
        std::map<double, std::vector<double>> levels;
        for (const auto& [x, y] : chart.traces.front().samples) levels[x].push_back(y.value);
        Chart::Trace means{"mean", Style::line, 1};
        for (const auto& [x, values] : levels) {
            means.samples.push_back(
                {x, {std::reduce(values.begin(), values.end()) / static_cast<double>(values.size())}});
        }
        chart.traces.push_back(std::move(means));
    }

    /// Charts the first value of the searched factor that met the goal, for each row of the plan.
    void add_search_results() {
        const Abscissa& searched = axes_.back();
        if (!searched.categories.empty()) return;
        Column found{sweep_.factors.back()};
        const std::vector<const SweepPoint*> answers = answers_of(sweep_);
        for (std::size_t r = 0; r < answers.size(); ++r) {
            found.values.push_back(answers[r]->is_chosen() ? Estimate{searched.x[r], 0.0} : Estimate{});
        }
        const bool is_in_rows = !axes_.front().categories.empty();
        figures_[found.heading] = labels_.factor(found.heading);
        Chart& chart = add(found, axes_.front(), {all_rows_}, is_in_rows ? Style::bars : Style::curve);
        chart.title =
            sweep_.objective ? "The best " + found.heading : "The first " + found.heading + " to meet the goal";
        chart.bar_width = is_in_rows ? 1 : 0;
        if (const std::optional<Extreme> most = extreme_of(found.values, true)) {
            chart.marks.push_back({axes_.front().x[most->row], found.values[most->row].value,
                                   "most: " + series_.rows[most->row].keys.front()});
        }
    }

    Chart& add(const Column& column, const Abscissa& along, const std::vector<Group>& groups, Style style) {
        const std::string& factor = sweep_.factors[along.factor];
        const auto known = figures_.find(column.heading);
        const Labels::Figure figure = known == figures_.end() ? Labels::Figure{column.heading} : known->second;
        Chart& chart = charts_.emplace_back(
            Chart{.title = figure.name + " by " + factor,
                  .x_title = along.categories.empty() ? labels_.with_unit(labels_.factor(factor)) : factor,
                  .y_title = labels_.with_unit(figure),
                  .categories = along.categories,
                  .goals = labels_.bounds_on(column.heading),
                  .higher_is_better = figure.better == Better::higher,
                  .is_share = figure.quantity == Quantity::share});
        for (const Group& group : groups) {
            chart.traces.push_back({group.name, style, chart.traces.size()});
            for (const std::size_t r : group.rows)
                add_point(chart, along.x[r], column.values[r], *points_.at(series_.rows[r].origin));
            std::ranges::stable_sort(chart.traces.back().samples, {}, &Chart::Sample::x);
        }
        if (std::ranges::count(chart.marks, "", &Chart::Mark::words) > 0)
            chart.remark = "A dotted ring may be as good as the best. ";
        if (sweep_.invalid_points() > 0) chart.remark += "Invalid points are left out. ";
        return chart;
    }

    /// Adds the point to the last trace. The figure of a run that was still drifting would look like a result there.
    void add_point(Chart& chart, double x, const Estimate& y, const SweepPoint& point) const {
        Chart::Trace& trace = chart.traces.back();
        const Results& results = point.results;
        const bool is_unstable = results.outcome == Outcome::unstable;
        const bool may_drift = !results.finite && (results.outcome == Outcome::imprecise || results.partial);
        if (is_unstable || (may_drift && !y.half_width)) {
            chart.off_scale.push_back({x, trace.colour, is_unstable});
            return trace.samples.push_back({x, {}});
        }
        trace.samples.push_back({x, y});
        if (sweep_.row_factors > 0 || !y.has_value()) return;
        if (point.is_chosen()) chart.marks.push_back({x, y.value, sweep_.objective ? "best" : "chosen"});
        if (point.standing == Standing::tied) chart.marks.push_back({x, y.value, ""});
    }

    const SweepResults& sweep_;
    Series series_;
    Labels labels_;
    std::map<std::string, Labels::Figure> figures_;
    std::map<const Results*, const SweepPoint*> points_;
    std::vector<Abscissa> axes_;
    Group all_rows_;
    std::vector<Chart> charts_;
};

}  // namespace

std::vector<Chart> charts_of(const SweepResults& sweep, const Illustrations& shown) {
    if (sweep.points.empty()) return {};
    std::vector<Chart> charts = SweepPlotter(sweep, shown).charts();
    std::erase_if(charts, [](const Chart& chart) { return chart.is_empty(); });
    return charts;
}

}  // namespace pnsim::report
