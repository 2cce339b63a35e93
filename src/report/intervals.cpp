// Finds the worst interval of a run, and builds a page's table of intervals.
#include "report/intervals.hpp"

#include <algorithm>

namespace pnsim::report {

std::optional<Extreme> extreme_of(const std::vector<Estimate>& values, bool highest) {
    const double sign = highest ? 1 : -1;
    std::optional<std::size_t> top;
    for (std::size_t r = 0; r < values.size(); ++r) {
        if (values[r].has_value() && (!top || sign * values[r].value > sign * values[*top].value)) top = r;
    }
    if (!top) return std::nullopt;
    const Estimate& extreme = values[*top];
    Extreme found{*top};
    bool varies = false;
    for (const Estimate& one : values) {
        if (!one.has_value() || &one == &extreme) continue;
        const double gap = std::abs(one.value - extreme.value);
        const double rounding = 1e-9 * std::abs(extreme.value);
        varies = varies || gap > rounding;
        if (gap <= one.half_width.value_or(0) + extreme.half_width.value_or(0) + rounding) ++found.rivals;
    }
    return varies ? std::optional(found) : std::nullopt;
}

std::vector<Series::Column> figures_by_interval(const Results& results, const Labels& labels) {
    std::vector<Series::Column> columns = intervals_of(results).figures_to_chart();
    std::erase_if(columns, [](const Series::Column& column) {
        return std::ranges::none_of(column.values, &Estimate::has_value);
    });
    std::ranges::stable_partition(columns, [&](const Series::Column& column) {
        return std::ranges::count(labels.goals(), column.heading, &Labels::Goal::measure) > 0;
    });
    return columns;
}

std::optional<WorstInterval> worst_interval(const Results& results, const Labels& labels) {
    std::optional<WorstInterval> fullest;
    for (const Series::Column& column : figures_by_interval(results, labels)) {
        const Labels::Figure figure = labels.figure(column);
        const std::optional<Extreme> extreme = extreme_of(column.values, figure.better != Better::higher);
        if (!extreme) continue;
        WorstInterval found{figure, column.values[extreme->row], *extreme};
        if (figure.better != Better::unknown) return found;
        // An exact solution has no durations by interval, so there the most crowded one stands for the worst.
        if (column.kind == FigureKind::population && !fullest) fullest = found;
    }
    return fullest;
}

void add_interval_table(Document& document, const Results& results, const TableOptions& options, const Labels& labels) {
    if (results.intervals.empty()) return;
    Series series = intervals_of(results);
    for (const Labels::Goal& goal : labels.goals()) series.focus.push_back({goal.measure});
    series.headings = {labels.time_title(), ""};
    for (std::size_t r = 0; r < series.rows.size(); ++r) series.rows[r].keys = {labels.span(results.intervals[r]), ""};
    const std::optional<WorstInterval> worst = worst_interval(results, labels);
    if (worst) series.rows[worst->extreme.row].keys.back() = "worst";
    series.add_figures(document, options);
    Document::Section& table = document.sections.back();
    table.title = "By interval";
    relabel(table.grid, labels.figures_in(series), labels);
    if (!worst) return;
    table.grid.marked_rows = {worst->extreme.row};
    table.remarks.insert(table.remarks.begin(), "The worst interval is judged by " + worst->figure.name + ".");
}

}  // namespace pnsim::report
