#include "formats/data_file.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "formats/summary_rows.hpp"
#include "support/unicode.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

constexpr double seconds_per_minute = 60;
constexpr double seconds_per_hour = 3600;

struct ClockTime {
    double first_parts = 0;  ///< The time in units of its first part: 3:30 is 3.5, whether hours or minutes.
    bool has_three_parts = false;
};

std::optional<ClockTime> clock_time_in(std::string_view cell) {
    if (cell.find(':') == std::string_view::npos) return std::nullopt;
    std::string text(cell);
    std::ranges::replace(text, ',', '.');
    const std::vector<std::string_view> parts = split_unescaped(text, ":");
    ClockTime time{.has_three_parts = parts.size() == 3};
    for (std::size_t i = parts.size(); i-- > 0;) {
        const auto part = starts_with_digit(trimmed(parts[i])) ? as_number(parts[i]) : std::nullopt;
        if (!part || parts.size() > 3 || (i > 0 && *part >= seconds_per_minute)) return std::nullopt;
        time.first_parts = *part + time.first_parts / seconds_per_minute;
    }
    return time;
}

/// Whether the cell is a number or a clock time, with or without a unit.
bool is_datum(std::string_view cell) {
    const auto [numeral, unit] = split_quantity(cell);
    return (is_numeral(numeral) || clock_time_in(numeral)) && (unit.empty() || unit_in_cell(unit));
}

/// Whether the cell is a datum, or marks a missing or faulty one. Such a mark is an error, and never a heading.
bool is_datum_or_gap(std::string_view cell) {
    constexpr std::array<std::string_view, 7> gaps{"n/a", "#n/a", "na", "nan", "inf", "null", "?"};
    const std::string folded = case_folded(cell);
    const bool is_spreadsheet_error = folded.starts_with('#') && (folded.ends_with('!') || folded.ends_with('?'));
    const bool is_bound = folded.find_first_of("<>~") == 0 && is_datum(folded.substr(1));
    return is_datum(folded) || is_spreadsheet_error || is_bound || std::ranges::count(gaps, folded) > 0;
}

bool has_datum(const Row& row) { return std::ranges::any_of(row.cells, is_datum_or_gap); }

std::vector<std::size_t> filled_columns(const Row& row) {
    std::vector<std::size_t> columns;
    for (std::size_t c = 0; c < row.cells.size(); ++c) {
        if (!row[c].empty()) columns.push_back(c);
    }
    return columns;
}

/// The first row of data ends in a number, or else in a remark and has a number where the rows below have their first.
std::size_t first_row_of_data(const std::vector<Row>& rows, const SourcePosition& source) {
    auto first = std::ranges::find_if(rows, [](const Row& row) { return is_datum(row.cells.back()); });
    if (first == rows.end()) first = std::ranges::find_if(rows, has_datum);
    if (first == rows.end()) throw Error(source, "the file has no numbers", "Write one in each row");
    const auto column =
        static_cast<std::size_t>(std::ranges::find_if(first->cells, is_datum_or_gap) - first->cells.begin());
    while (first != rows.begin() && is_datum_or_gap((*(first - 1))[column])) --first;
    // A title has several words. So under a single word, "about 12" or "-" is a faulty observation and no heading.
    if (first - rows.begin() > 1 && first->cells.size() == 1 && !(first - 1)->after_a_gap) {
        const std::string_view cell = (*(first - 1))[0];
        const std::string_view above = (*(first - 2))[0];
        const bool is_under_a_heading = above.find(' ') == std::string_view::npos || split_heading(above).unit;
        if (is_under_a_heading &&
            (cell == "-" || starts_with_digit(cell) || is_datum(cell.substr(cell.rfind(' ') + 1))))
            --first;
    }
    return static_cast<std::size_t>(first - rows.begin());
}

bool is_row_of_units(const Row& row, const Row& above, bool is_schedule) {
    if (has_datum(row) || row.after_a_gap || row.cells.size() > above.cells.size()) return false;
    const bool names_a_unit =
        std::ranges::any_of(row.cells, [](const std::string& cell) { return unit_in_cell(cell).has_value(); });
    const bool has_only_dashes =
        row.cells.size() > 1 && std::ranges::count(row.cells, "-") == std::ssize(filled_columns(row));
    return names_a_unit || has_only_dashes ||
           (is_schedule && row[0].empty() && !above[0].empty() && above.cells.size() > 1);
}

bool heads_times(std::string_view heading) {
    constexpr auto words = std::to_array<std::string_view>(
        {"time",   "times", "t",    "from",        "start",      "begin", "at",    "clock", "period", "when", "hour",
         "minute", "day",   "week", "time of day", "start time", "zeit",  "heure", "hora",  "время",  "час"});
    return std::ranges::count(words, split_heading(heading).name) > 0;
}

/// The number in a cell if there is one, roughly and without refusing anything. It serves to compare rows.
double rough_value(const Row& row, std::size_t column, const NumberStyle& style) {
    const std::string_view numeral = split_quantity(row[column]).numeral;
    if (const auto time = clock_time_in(numeral)) return time->first_parts;
    try {
        return style.value_of(numeral, row.position).value_or(NAN);
    } catch (const Error&) {
        return NAN;  // reading the column reports it, unless the row is a summary
    }
}

/// Returns the seconds in the unit of the first part of a clock time, which is an hour or a minute.
double clock_unit(const ClockTime& time, Role role, std::optional<double> named, const Row& row, std::string_view cell,
                  const std::string& hint) {
    if (time.has_three_parts) return seconds_per_hour;
    if (named == seconds_per_minute || named == seconds_per_hour) return *named;
    if (role == Role::schedule_times) return seconds_per_hour;
    throw Error(row.position, quote(cell) + " could be minutes and seconds, or hours and minutes", hint);
}

}  // namespace

std::optional<std::size_t> column_headed(const Row& row, const std::string& heading) {
    const std::string wanted = case_folded(heading);
    auto found = std::ranges::find(row.cells, wanted, case_folded);
    if (found == row.cells.end())
        found = std::ranges::find(row.cells, wanted, [](const std::string& cell) { return split_heading(cell).name; });
    return found == row.cells.end() ? std::nullopt : std::optional(static_cast<std::size_t>(found - row.cells.begin()));
}

void throw_split_number(const SourcePosition& position) {
    throw Error(position, "this row has more cells than the table has columns, so a comma may have split a number",
                "Write decimals with a point and thousands without a mark, or give each column a heading");
}

DataFile::DataFile(const Sheet& sheet, const std::string& heading, bool is_schedule, ReadingHints hints)
    : source_(sheet.source()),
      hints_(std::move(hints)),
      delimiter_(sheet.delimiter()),
      style_(number_style_of(sheet)),
      rows_(rows_of(sheet)) {
    split_off_header(heading, is_schedule);
    choose_columns(heading, is_schedule);
    drop_summary_rows();
    refuse_split_numbers();
}

void DataFile::split_off_header(const std::string& heading, bool is_schedule) {
    const auto has_heading = [&](const Row& row) { return !heading.empty() && column_headed(row, heading); };
    auto first = std::ranges::find_if(rows_, has_heading);
    if (first != rows_.end()) {
        // What stands below the heading is data, even if it is no number. A title may repeat the heading.
        for (auto row = ++first; row != rows_.end() && !has_datum(*row); ++row) {
            if (has_heading(*row) && row->cells.size() > (first - 1)->cells.size()) first = row + 1;
        }
        if (first != rows_.end() && is_row_of_units(*first, *(first - 1), is_schedule)) units_ = *first++;
    } else {
        first = rows_.begin() + static_cast<std::ptrdiff_t>(first_row_of_data(rows_, source_));
        if (first - rows_.begin() > 1 && is_row_of_units(*(first - 1), *(first - 2), is_schedule))
            units_ = *(first - 1);
    }
    titles_.assign(rows_.begin(), units_.cells.empty() ? first : first - 1);
    if (!titles_.empty()) {
        header_ = std::move(titles_.back());
        titles_.pop_back();
    }
    rows_.erase(rows_.begin(), first);
    std::erase_if(rows_, [&](const Row& row) { return row.cells == header_.cells || row.cells == units_.cells; });
    const auto is_prose = [](const Row& row) {
        return filled_columns(row).size() == 1 && !starts_with_digit(row.cells.back()) && !has_datum(row) &&
               row.cells.back().find(' ') != std::string::npos;
    };
    auto footnotes = rows_.end();
    while (footnotes != rows_.begin() && is_prose(*(footnotes - 1))) --footnotes;
    if (footnotes != rows_.end() && footnotes->after_a_gap) rows_.erase(footnotes, rows_.end());
    if (rows_.empty()) throw Error(source_, "the file has no numbers", "Write one in each row");
}

void DataFile::choose_columns(const std::string& heading, bool is_schedule) {
    std::vector<std::size_t> columns = filled_columns(rows_.front());
    const std::size_t wanted = is_schedule ? 2 : 1;
    const auto named = heading.empty() ? std::nullopt : column_headed(header_, heading);
    if (!heading.empty() && !named)
        throw Error(source_, "the file has no column " + quote(heading), suggest(heading, header_.cells, "headings"));
    if (named) {
        std::erase(columns, *named);
        if (is_schedule && columns.empty())
            throw Error(rows_.front().position, "this row has no time", "Give each row a time and a value");
    } else if (const std::size_t count = rows_.front().cells.size() - columns.front(); count != wanted) {
        throw Error(rows_.front().position,
                    "this row has " + std::to_string(count) + (count == 1 ? " column" : " columns") + ", not " +
                        std::to_string(wanted),
                    count < wanted ? "Give each row a time and a value" : hints_.column);
    }
    if (is_schedule) times_ = column_of_times(columns);
    if (is_schedule && times_ != columns.front())
        notes_.push_back("In " + source_.text() + ", the times are read from column " + std::to_string(times_ + 1) +
                         ".");
    if (is_schedule) std::erase(columns, times_);
    values_ = named ? *named : columns.front();
}

/// Returns the first candidate column whose values rise and that has clock times or a heading such as "time". If there
/// is none, it returns the first of all.
std::size_t DataFile::column_of_times(const std::vector<std::size_t>& candidates) const {
    const auto looks_like_times = [&](std::size_t c) {
        return heads_times(header_[c]) || clock_time_in(rows_.front()[c]);
    };
    const auto rises = [&](std::size_t c) {
        return std::ranges::adjacent_find(rows_, [&](const Row& row, const Row& next) {
                   return rough_value(next, c, NumberStyle()) <= rough_value(row, c, NumberStyle());
               }) == rows_.end();
    };
    const auto found = std::ranges::find_if(
        candidates, [&](std::size_t c) { return looks_like_times(c) && is_datum(rows_.front()[c]) && rises(c); });
    return found == candidates.end() ? candidates.front() : *found;
}

void DataFile::drop_summary_rows() {
    const NumberStyle style = number_style_of(rows_, values_, style_);
    std::vector<double> values;
    for (const Row& row : rows_) values.push_back(rough_value(row, values_, style));
    const std::vector<bool> is_summary = find_summary_rows(rows_, values_, values);
    std::vector<std::string> lines;
    for (std::size_t r = 0; r < rows_.size(); ++r) {
        if (!is_summary[r]) continue;
        lines.push_back(std::to_string(rows_[r].position.line));
        rows_[r].cells.clear();
    }
    std::erase_if(rows_, [](const Row& row) { return row.cells.empty(); });
    if (lines.empty()) return;
    notes_.push_back("In " + source_.text() + (lines.size() == 1 ? ", line " : ", lines ") + listed(lines) +
                     (lines.size() == 1 ? " is left out as a total or another summary."
                                        : " are left out as totals or other summaries."));
}

void DataFile::drop_empty_cells() {
    const std::size_t count = std::erase_if(rows_, [&](const Row& row) { return row[values_].empty(); });
    if (count == 0) return;
    notes_.push_back("In " + source_.text() + ", " +
                     (count == 1 ? "one empty cell is" : std::to_string(count) + " empty cells are") + " left out.");
}

void DataFile::refuse_split_numbers() const {
    const auto has_a_blank = [&](const Row& row) {
        const std::string_view numeral = split_quantity(row[values_]).numeral;
        return numeral.find(' ') != std::string_view::npos && numeral.find(',') == std::string_view::npos;
    };
    if (delimiter_ == no_delimiter && std::ranges::all_of(rows_, has_a_blank)) {
        throw Error(rows_.front().position,
                    "the blank in " + quote(rows_.front()[values_]) + " could part thousands or columns",
                    "Write thousands without a mark, and part columns with commas, semicolons or tabs");
    }
    if (delimiter_ != ',') return;
    std::size_t width = header_.cells.size();
    if (width <= std::max(times_, values_)) width = std::ranges::min(rows_, {}, &Row::written).written;
    for (const Row& row : rows_) {
        if (row.cells.size() <= std::max(width, header_.written)) continue;
        for (std::size_t c = 0; c <= std::max(times_, values_); ++c) {
            const bool is_whole = !row[c].empty() && std::ranges::all_of(row[c], is_digit);
            if (is_whole && starts_with_digit(row[c + 1])) throw_split_number(row.position);
        }
    }
}

std::optional<DataUnit> DataFile::unit_of(Role role) const {
    const std::size_t column = column_of(role);
    if (const std::string_view cell = units_[column]; !cell.empty() && cell != "-") {
        if (auto unit = unit_in_cell(cell)) return unit;
        if (role != Role::schedule_values) return DataUnit{std::string(cell)};
    }
    const std::string_view heading = header_[column];
    std::optional<DataUnit> unit = split_heading(heading).unit;
    if (!unit && role == Role::schedule_times && heading.size() > 1) unit = unit_in_cell(heading);
    // "gap / s" is how a physicist gives the unit of a time.
    if (unit && role != Role::schedule_values && heading.find('/') != std::string_view::npos &&
        heading.find("1/") == std::string_view::npos && heading.find_first_of("([") == std::string_view::npos)
        unit->is_rate = false;
    const auto is_maximum = [](const std::string& cell) { return lower_case(cell).ends_with("max"); };
    if (lower_case(heading).ends_with("min") && std::ranges::any_of(header_.cells, is_maximum)) unit.reset();
    if (unit || role != Role::durations) return unit;
    for (const Row& title : titles_) {
        if (auto named = unit_in_title(title.cells.back())) return named;
    }
    return unit_in_title(heading);
}

std::vector<Datum> DataFile::read(Role role, const std::optional<DataUnit>& unit) const {
    const std::size_t column = column_of(role);
    const NumberStyle style = number_style_of(rows_, column, style_);
    // A row's cells beyond its end are empty, so SIZE_MAX stands for no column.
    const std::size_t column_of_units = column_headed(header_, "unit").value_or(SIZE_MAX);
    // A column headed "unit" may as well name departments.
    const bool has_units = role == Role::durations && std::ranges::all_of(rows_, [&](const Row& row) {
                               return row[column_of_units].empty() || unit_in_cell(row[column_of_units]);
                           });
    std::vector<Datum> data;
    data.reserve(rows_.size());
    for (const Row& row : rows_) {
        const Quantity quantity = split_quantity(row[column]);
        const auto own = unit_in_cell(quantity.unit.empty() && has_units ? row[column_of_units] : quantity.unit);
        const auto time = clock_time_in(quantity.numeral);
        const auto number = time ? std::nullopt : style.value_of(quantity.numeral, row.position);
        if ((!time && !number) || (own ? !own->seconds || own->is_rate : !quantity.unit.empty()))
            throw Error(row.position, quote(row[column]) + " is not a number", "Mend the row, or remove it");
        if (number) {
            data.push_back({*number, own ? own->seconds : std::nullopt});
            continue;
        }
        const std::optional<DataUnit>& named = own ? own : unit;
        const double first_part =
            clock_unit(*time, role, named ? named->seconds : std::nullopt, row, row[column], hints_.clock);
        // Rounding to a nanosecond undoes the error of dividing by 60.
        data.push_back({std::round(time->first_parts * first_part * 1e9) / 1e9, 1.0, true});
    }
    return data;
}

}  // namespace pnsim::formats
