// Collects the key figures of many results into columns, and sets them as a table or as CSV.
#include "report/series.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <tuple>
#include <unordered_map>

#include "support/words.hpp"

namespace pnsim {
namespace report {
namespace {

using Column = Series::Column;

/// Gathers figures into columns. The rows may come from different nets, so a column is found by its name.
class Columns {
public:
    explicit Columns(std::size_t rows) : rows_(rows) {}

    template <class Heading>
    void add(std::size_t row, const std::string& name, const Heading& heading, const Estimate& value, FigureKind kind) {
        const auto [entry, is_new] = indices_.try_emplace(name, all.size());
        if (is_new) all.push_back({heading(), std::vector<Estimate>(rows_), kind});
        all[entry->second].values[row] = value;
    }

    std::vector<Column> all;

private:
    std::size_t rows_;
    std::unordered_map<std::string, std::size_t> indices_;
};

std::vector<Column> focus_first(std::vector<Column> columns, const std::vector<Focus>& focus) {
    std::ranges::stable_sort(columns, {}, [&](const Column& column) {
        return std::ranges::find(focus, column.heading, &Focus::measure) - focus.begin();
    });
    return columns;
}

std::vector<Column> figures_in(const std::vector<Series::Row>& rows, bool nodes) {
    Columns columns(rows.size());
    for (std::size_t r = 0; r < rows.size(); ++r) {
        for (const KeyFigure& figure : key_figures(*rows[r].results, nodes)) {
            columns.add(
                r, figure.id(), [&] { return figure.heading(); }, *figure.value, figure.kind);
        }
    }
    return std::move(columns.all);
}

/// Adds a table of the first `keys` key columns and the given figures, for the rows that `is_shown` accepts.
template <class IsShown>
void add_table(Document& document, std::string title, const Series& series, std::size_t keys,
               const std::vector<Column>& columns, const TableOptions& options, const IsShown& is_shown) {
    constexpr std::size_t max_columns = 6;
    const std::size_t shown = std::min(columns.size(), options.most_rows == SIZE_MAX ? SIZE_MAX : max_columns);
    std::vector<std::string> top = series.headings;
    top.resize(keys);
    for (std::size_t c = 0; c < shown; ++c) top.push_back(columns[c].heading);
    Grid grid(std::move(top), keys);
    for (std::size_t r = 0; r < series.rows.size(); ++r) {
        if (!is_shown(series.rows[r])) continue;
        std::vector<Cell> cells(series.rows[r].keys.begin(), series.rows[r].keys.end());
        cells.resize(keys, "");
        for (std::size_t c = 0; c < shown; ++c) cells.emplace_back(columns[c].values[r]);
        grid.add_cells(std::move(cells));
    }
    std::vector<std::string> remarks;
    if (shown < columns.size())
        remarks.emplace_back(
            options.spelling("`TableOptions::most_rows`, `as_json()` and `as_csv()` show more figures."));
    document.add(std::move(title), std::move(grid), std::move(remarks));
}

}  // namespace

std::string key_cell(const std::string& key) { return as_number(key) ? key : as_csv_cell(key); }

std::string command_of(const Results& results) {
    return (results.states ? "solve " : "run ") + results.provenance.changes;
}

std::string provenance_cells(const std::string& command, const Results& origin) {
    const Provenance& made = origin.provenance;
    return fmt::format("{},{},{},{}", as_csv_cell(made.version), as_csv_cell(made.model),
                       as_csv_cell(std::string(trimmed(command)) + " " + made.options),
                       origin.states || origin.outcome == Outcome::invalid ? "" : std::to_string(origin.seed));
}

std::vector<Column> Series::figures(bool nodes) const { return focus_first(figures_in(rows, nodes), focus); }

std::vector<Column> Series::figures_to_chart() const {
    std::vector<Column> columns = figures(false);
    std::ranges::stable_sort(columns, {}, [](const Column& column) {
        using enum FigureKind;
        return std::tuple(column.kind != measure, column.kind != sojourn, column.kind == arrival_rate);
    });
    return columns;
}

std::vector<Column> Series::differences() const {
    Columns columns(rows.size());
    for (std::size_t r = 0; r < rows.size(); ++r) {
        for (const Difference& one : rows[r].differences)
            columns.add(
                r, one.figure, [&] { return one.figure; }, one.value, FigureKind::measure);
    }
    std::vector<Column> all = focus_first(std::move(columns.all), focus);
    for (Column& column : all) column.heading.insert(0, "Δ ");
    return all;
}

void Series::add_figures(Document& document, const TableOptions& options) const {
    add_table(document, "", *this, headings.size(), figures(options.most_rows == SIZE_MAX), options,
              [](const Row&) { return true; });
}

void Series::add_differences(Document& document, std::string title, std::size_t keys,
                             const TableOptions& options) const {
    add_table(document, std::move(title), *this, keys, differences(), options,
              [](const Row& row) { return !row.differences.empty(); });
}

std::string Series::csv() const {
    std::vector<Column> columns = figures_in(rows, true);
    std::ranges::move(differences(), std::back_inserter(columns));
    std::string text;
    for (const std::string& heading : headings) text += as_csv_cell(heading) + ",";
    for (const Column& column : columns)
        text += as_csv_cell(column.heading) + "," + as_csv_cell(column.heading + " ±") + ",";
    text += std::string(provenance_headings) + "\n";
    for (std::size_t r = 0; r < rows.size(); ++r) {
        for (const std::string& key : rows[r].keys) text += key_cell(key) + ",";
        for (const Column& column : columns) {
            const Estimate& cell = column.values[r];
            if (cell.has_value()) fmt::format_to(std::back_inserter(text), FMT_COMPILE("{}"), cell.value);
            text += ',';
            if (cell.has_value() && cell.half_width)
                fmt::format_to(std::back_inserter(text), FMT_COMPILE("{}"), *cell.half_width);
            text += ',';
        }
        text += provenance_cells(command, *rows[r].origin) + "\n";
    }
    return text;
}

Series intervals_of(const Results& results) {
    Series series{.headings = {"from", "to"}, .command = command_of(results)};
    for (const auto& [from, to, figures] : results.intervals) {
        series.rows.push_back({{fmt::format("{:.12g}", from), fmt::format("{:.12g}", to)}, &figures, &results});
    }
    return series;
}

std::vector<const SweepPoint*> answers_of(const SweepResults& sweep) {
    std::vector<const SweepPoint*> answers;
    for (const SweepPoint& point : sweep.points) {
        const auto row_of = [&](const SweepPoint& one) { return std::span(one.values).first(sweep.row_factors); };
        const bool is_in_the_same_row = !answers.empty() && std::ranges::equal(row_of(*answers.back()), row_of(point));
        // A search for the first point ends there, so a like row may follow. One for the best point goes on.
        if (!is_in_the_same_row || (answers.back()->is_chosen() && (!sweep.objective || point.is_chosen()))) {
            answers.push_back(&point);
        } else if (!answers.back()->is_chosen()) {
            answers.back() = &point;
        }
    }
    return answers;
}

Series points_of(const SweepResults& sweep, bool answers_only) {
    Series series{.headings = sweep.factors, .focus = sweep.focus, .command = "sweep " + sweep.provenance.changes};
    series.headings.emplace_back("outcome");
    if (!sweep.points.empty() && sweep.points.front().goal) series.headings.emplace_back("goal");
    if (sweep.objective) series.headings.emplace_back("standing");
    const auto add = [&](const SweepPoint& point) {
        std::vector<std::string> keys = point.values;
        keys.emplace_back(point.results.partial ? "partial" : name_of(point.results.outcome));
        if (point.goal) keys.emplace_back(name_of(*point.goal));
        if (point.standing) keys.emplace_back(name_of(*point.standing));
        series.rows.push_back({std::move(keys), &point.results, &point.results, point.differences});
    };
    if (answers_only && sweep.row_factors > 0) {
        for (const SweepPoint* answer : answers_of(sweep)) add(*answer);
    } else {
        std::ranges::for_each(sweep.points, add);
    }
    return series;
}

}  // namespace report

std::string intervals_as_csv(const Results& results) { return report::intervals_of(results).csv(); }

}  // namespace pnsim
