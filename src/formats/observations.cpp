// Reads the observations that distributions and queues are fitted to.
#include "pnsim/formats/observations.hpp"

#include <algorithm>
#include <cmath>

#include "formats/duration_column.hpp"
#include "formats/text.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

formats::MomentOptions moment_options(const ColumnOptions& columns) {
    const SourcePosition position = SourcePosition::in("`ColumnOptions::unit`");
    formats::MomentOptions options{
        .order = formats::date_order_called(columns.dates, SourcePosition::in("`ColumnOptions::dates`")),
        .hints = {.column = "Choose one by its heading with `ColumnOptions::column`, or a log's three with "
                            "`ColumnOptions::arrival`, "
                            "`ColumnOptions::start` and `ColumnOptions::end`",
                  .clock = "Write it with all three parts, as in 0:03:30, or give `ColumnOptions::unit` mm:ss or hh:mm",
                  .unit = "Name their unit with `ColumnOptions::unit`",
                  .order = "Give `ColumnOptions::dates` dmy, mdy or ymd, or write dates as in 2026-03-16"}};
    if (columns.unit.empty()) return options;
    options.unit = formats::unit_in_cell(columns.unit);
    if (!options.unit || !options.unit->seconds || options.unit->is_rate)
        throw Error(position, quote(columns.unit) + " is not a unit of time", "Use ms, s, min, h, d, mm:ss or hh:mm");
    return options;
}

ObservedDurations durations_in(const formats::Sheet& sheet, const ColumnOptions& columns) {
    const formats::DurationRequest request{
        .heading = columns.column, .moments = moment_options(columns), .skips_empty_cells = true};
    ObservedDurations found{.source = sheet.source()};
    formats::DurationColumn column = formats::duration_column_in(sheet, request);
    found.name = std::move(column.heading);
    found.notes = std::move(column.notes);
    // Cells with a unit of their own are converted to the column's, or else to that of the first of them.
    std::optional<double> unit = column.unit && !column.unit->is_rate ? column.unit->seconds : std::nullopt;
    const auto has_own_unit = [](const formats::Datum& datum) { return datum.unit_seconds.has_value(); };
    const auto first = std::ranges::find_if(column.data, has_own_unit);
    if (!unit && first != column.data.end()) {
        if (!std::ranges::all_of(column.data, has_own_unit))
            throw Error(found.source, "some values have a unit and others have none", request.moments.hints.unit);
        unit = first->unit_seconds;
    }
    found.values.reserve(column.data.size());
    for (const formats::Datum& datum : column.data)
        found.values.push_back(datum.unit_seconds ? datum.number * *datum.unit_seconds / *unit : datum.number);
    found.time_unit = formats::symbol_of(unit);
    return found;
}

QueueLog log_in(const formats::Sheet& sheet, const ColumnOptions& columns) {
    const std::vector<std::string> headings{columns.arrival, columns.start, columns.end};
    if (std::ranges::count(headings, "") > 0) {
        throw Error({}, "a log needs three columns",
                    "Name them with `ColumnOptions::arrival`, `ColumnOptions::start` and `ColumnOptions::end`");
    }
    const formats::MomentOptions wanted = moment_options(columns);
    QueueLog log{.source = sheet.source()};
    formats::Moments moments = formats::read_moments(sheet, formats::layout_of(sheet, headings), wanted);
    log.time_unit = formats::symbol_of(moments.unit ? moments.unit->seconds : std::nullopt);
    log.notes = std::move(moments.notes);
    std::vector<std::string> incomplete;
    for (std::size_t r = 0; r < moments.lines.size(); ++r) {
        const double arrival = moments.columns[0][r];
        const double start = moments.columns[1][r];
        const double end = moments.columns[2][r];
        if (start < arrival || end < start || end < arrival) {
            throw Error(log.source.at_line(moments.lines[r]),
                        quote(start < arrival ? columns.start : columns.end) + " is before " +
                            quote(start < arrival || std::isnan(start) ? columns.arrival : columns.start),
                        "Mend the row or remove it. All three columns must hold moments, and not durations");
        }
        if (std::isnan(arrival) || std::isnan(end)) {
            incomplete.push_back(std::to_string(moments.lines[r]));
            continue;
        }
        log.arrivals.push_back(arrival);
        log.starts.push_back(start);
        log.ends.push_back(end);
    }
    if (!incomplete.empty()) {
        log.notes.push_back("In " + log.source.text() + ", " + std::to_string(incomplete.size()) + " of " +
                            std::to_string(moments.lines.size()) +
                            " customers lack an arrival or an end, and are left out: line" +
                            (incomplete.size() == 1 ? " " : "s ") + listed(incomplete) + ".");
    }
    return log;
}

}  // namespace

ObservedDurations load_durations(const std::filesystem::path& file, const ColumnOptions& columns,
                                 const LoadOptions& options) {
    return durations_in(
        {formats::load_text(file, options), formats::Columns::one_or_more, SourcePosition::in(file.string())}, columns);
}

QueueLog load_log(const std::filesystem::path& file, const ColumnOptions& columns, const LoadOptions& options) {
    return log_in({formats::load_text(file, options), formats::Columns::several, SourcePosition::in(file.string())},
                  columns);
}

ObservedDurations read_durations(std::string_view bytes, const std::string& name, const ColumnOptions& columns,
                                 const LoadOptions& options) {
    const SourcePosition source = SourcePosition::in(name);
    return durations_in({formats::decode(bytes, options.encoding, source), formats::Columns::one_or_more, source},
                        columns);
}

QueueLog read_log(std::string_view bytes, const std::string& name, const ColumnOptions& columns,
                  const LoadOptions& options) {
    const SourcePosition source = SourcePosition::in(name);
    return log_in({formats::decode(bytes, options.encoding, source), formats::Columns::several, source}, columns);
}

}  // namespace pnsim
