#include "report/intervals.hpp"

#include <fmt/format.h>

#include "pnsim/report/report.hpp"

namespace pnsim {

std::vector<report::Column> report::interval_columns(const Results& results, bool nodes) {
    std::vector<Column> columns;
    for (const IntervalResults& interval : results.intervals) {
        std::size_t next = 0;
        const auto add = [&](const std::string& name, const char* figure, const Estimate& value) {
            if (next == columns.size()) columns.push_back({name + figure});
            columns[next++].values.push_back(value);
        };
        for (const MeasureResults& measure : interval.figures.measures) add(measure.name, "", measure.value);
        for (const FlowResults& flow : interval.figures.flows) {
            add(flow.name, " λ", flow.arrival_rate);
            add(flow.name, " L", flow.population);
            add(flow.name, " W", flow.sojourn.mean);
        }
        if (!nodes) continue;
        for (const PlaceResults& place : interval.figures.places) {
            add(place.name, " tokens", place.tokens);
            if (place.wait) add(place.name, " wait", place.wait->mean);
        }
        for (const TransitionResults& transition : interval.figures.transitions) {
            add(transition.name, " throughput", transition.throughput);
            if (transition.timed) add(transition.name, " busy", transition.busy);
        }
    }
    return columns;
}

std::string intervals_as_csv(const Results& results) {
    const std::vector<report::Column> columns = report::interval_columns(results, true);
    std::string text = "from,to";
    for (const report::Column& column : columns) {
        text += "," + as_csv_cell(column.heading) + "," + as_csv_cell(column.heading + " ±");
    }
    for (std::size_t i = 0; i < results.intervals.size(); ++i) {
        text += fmt::format("\n{},{}", results.intervals[i].from, results.intervals[i].to);
        for (const report::Column& column : columns) {
            const Estimate& cell = column.values[i];
            text += cell.has_value() ? fmt::format(",{},", cell.value) : ",,";
            if (cell.has_value() && cell.half_width) text += fmt::format("{}", *cell.half_width);
        }
    }
    return text + "\n";
}

}  // namespace pnsim
