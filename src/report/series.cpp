#include "report/series.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "model/words.hpp"
#include "report/grid.hpp"

namespace pnsim {
namespace report {
namespace {

struct Column {
    std::string heading;
    std::vector<Estimate> values;  ///< by row
};

/// The rows' nets may differ, so a column is known by its heading.
class Columns {
public:
    Columns(const std::vector<Series::Row>& rows, bool nodes) : rows_(rows.size()) {
        for (row_ = 0; row_ < rows.size(); ++row_) {
            const Breakdown& results = *rows[row_].results;
            for (const MeasureResults& measure : results.measures) add('m', measure.name, measure.value);
            for (const FlowResults& flow : results.flows) {
                add('f', flow.name + " λ", flow.arrival_rate);
                if (flow.loss.value != 0 || flow.loss.half_width != 0.0) add('f', flow.name + " lost", flow.loss);
                add('f', flow.name + " L", flow.population);
                add('f', flow.name + " W", flow.sojourn.mean);
            }
            if (nodes || results.flows.empty()) add_nodes(results);
        }
    }

    std::vector<Column> all;

private:
    void add_nodes(const Breakdown& results) {
        for (const PlaceResults& place : results.places) {
            add('p', place.name + " tokens", place.tokens);
            if (place.wait) add('p', place.name + " wait", place.wait->mean);
        }
        for (const TransitionResults& transition : results.transitions) {
            add('t', transition.name + " throughput", transition.throughput);
            if (transition.timed) add('t', transition.name + " busy", transition.busy);
        }
    }

    void add(char kind, const std::string& heading, const Estimate& value) {
        const auto [entry, is_new] = indices_.try_emplace(kind + heading, all.size());
        if (is_new) all.push_back({heading, std::vector<Estimate>(rows_)});
        all[entry->second].values[row_] = value;
    }

    std::size_t rows_;
    std::size_t row_ = 0;
    std::unordered_map<std::string, std::size_t> indices_;
};

}  // namespace

std::string Series::table(const TableOptions& options) const {
    constexpr std::size_t most_columns = 6;
    const bool whole = options.most_rows == SIZE_MAX;
    const std::vector<Column> columns = Columns(rows, whole).all;
    const std::size_t shown = whole ? columns.size() : std::min(columns.size(), most_columns);
    std::vector<std::string> top = headings;
    for (std::size_t c = 0; c < shown; ++c) top.push_back(columns[c].heading);
    Grid grid(std::move(top), headings.size());
    for (std::size_t r = 0; r < rows.size(); ++r) {
        std::vector<std::string> cells = rows[r].keys;
        for (std::size_t c = 0; c < shown; ++c) cells.push_back(as_text(columns[c].values[r]));
        grid.add(std::move(cells));
    }
    return grid.text() + (shown < columns.size() ? "  --all, --json and --csv show more figures.\n" : "");
}

std::string Series::csv() const {
    const std::vector<Column> columns = Columns(rows, true).all;
    std::string text;
    for (const std::string& heading : headings) text += as_csv_cell(heading) + ",";
    for (const Column& column : columns)
        text += as_csv_cell(column.heading) + "," + as_csv_cell(column.heading + " ±") + ",";
    text.back() = '\n';
    for (std::size_t r = 0; r < rows.size(); ++r) {
        for (const std::string& key : rows[r].keys) text += (as_number(key) ? key : as_csv_cell(key)) + ",";
        for (const Column& column : columns) {
            const Estimate& cell = column.values[r];
            text += cell.has_value() ? fmt::format("{},", cell.value) : ",";
            text += cell.has_value() && cell.half_width ? fmt::format("{},", *cell.half_width) : ",";
        }
        text.back() = '\n';
    }
    return text;
}

Series intervals_of(const Results& results) {
    Series series{{"from", "to"}};
    for (const auto& [from, to, figures] : results.intervals) {
        series.rows.push_back({{fmt::format("{:.12g}", from), fmt::format("{:.12g}", to)}, &figures});
    }
    return series;
}

}  // namespace report

std::string intervals_as_csv(const Results& results) { return report::intervals_of(results).csv(); }

}  // namespace pnsim
