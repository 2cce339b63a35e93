#include "formats/moments.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "formats/data_file.hpp"
#include "formats/moment_table.hpp"
#include "formats/summary_rows.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

bool is_a_moment(std::string_view cell) { return timestamp_in(cell) || is_numeral(split_quantity(cell).numeral); }

class MomentReader {
public:
    MomentReader(const Sheet& sheet, const ColumnLayout& layout, const MomentOptions& options)
        : table_{sheet, layout, options} {}

    Moments read() {
        choose_rows();
        table_.found.columns.assign(table_.layout.columns.size(), std::vector<double>(table_.rows.size(), NAN));
        for (const std::size_t row : table_.rows) table_.found.lines.push_back(table_.sheet.line(row).number);
        const auto is_timestamp = [&](std::size_t column) {
            return timestamp_in(table_.first_cell(column)).has_value();
        };
        if (std::ranges::any_of(table_.layout.columns, is_timestamp)) {
            read_timestamps(table_);
        } else {
            read_numbers();
        }
        return std::move(table_.found);
    }

private:
    /// A row that repeats the headings, has nothing in the columns, or is labelled as a total holds no events.
    [[nodiscard]] bool is_filler(std::size_t row) const {
        const auto all_cells = [&](const auto& holds) {
            return std::ranges::all_of(table_.layout.columns,
                                       [&](std::size_t c) { return holds(table_.sheet.cell(row, c), c); });
        };
        if (all_cells([&](std::string_view cell, std::size_t c) {
                return cell == table_.heading(c) || marks_a_missing_value(cell);
            }))
            return true;
        // A clerk may be called Max, so such a label counts only if the rows of events begin otherwise.
        const std::size_t label = table_.sheet.indent(row);
        const std::string_view cell = table_.sheet.cell(row, label);
        if (starts_with_digit(cell) || table_.rows.empty()) return false;
        const std::string_view above = table_.sheet.cell(table_.rows.front(), label);
        return is_word_for_total(cell) || ((above.empty() || starts_with_digit(above)) && is_word_for_statistic(cell));
    }

    void choose_rows() {
        const auto has_a_moment = [&](std::size_t row) {
            return std::ranges::any_of(table_.layout.columns,
                                       [&](std::size_t c) { return is_a_moment(table_.sheet.cell(row, c)); });
        };
        // Above the first event there may be units or remarks, and below the last footnotes. A date is never one.
        const auto is_prose = [&](std::size_t row) {
            return !has_a_moment(row) && std::ranges::none_of(table_.layout.columns, [&](std::size_t c) {
                return starts_with_digit(table_.sheet.cell(row, c));
            });
        };
        std::size_t first = table_.layout.first_row();
        std::size_t end = table_.sheet.size();
        while (first < end && is_prose(first)) ++first;
        while (first < end && is_prose(end - 1)) --end;
        if (first == end)
            throw Error(table_.sheet.source(), "the columns hold no moments", "Name columns of timestamps or numbers");
        std::vector<std::string> left_out;
        for (std::size_t row = first; row < table_.sheet.size(); ++row) {
            if (row < end && !is_filler(row)) {
                table_.rows.push_back(row);
            } else if (table_.sheet.cell(row, table_.layout.columns.front()) !=
                       table_.heading(table_.layout.columns.front())) {
                left_out.push_back(std::to_string(table_.sheet.line(row).number));
            }
        }
        if (table_.rows.empty())
            throw Error(table_.sheet.source(), "the columns hold no moments", "Name columns of timestamps or numbers");
        if (left_out.empty()) return;
        table_.add_note(
            (left_out.size() == 1 ? "line " + left_out.front() + " has" : "lines " + listed(left_out) + " have") +
            " no events, and " + (left_out.size() == 1 ? "is" : "are") + " left out");
    }

    /// The unit in the row below the headings, in the heading, or in a title.
    [[nodiscard]] std::optional<DataUnit> unit_of(std::size_t column) const {
        std::optional<DataUnit> unit;
        if (table_.layout.header && table_.layout.first_row() < table_.rows.front())
            unit = unit_in_cell(table_.sheet.cell(table_.layout.first_row(), column));
        if (!unit) unit = split_heading(table_.heading(column)).unit;
        for (std::size_t row = 0; !unit && row < table_.layout.header.value_or(table_.rows.front()); ++row) {
            const std::string_view title = table_.sheet.cell(row, table_.sheet.line(row).width - 1);
            unit = table_.layout.header ? unit_in_title(title) : split_heading(title).unit;
        }
        return unit;
    }

    void adopt_unit(const std::optional<DataUnit>& unit) {
        if (!unit || table_.options.unit) return;
        if (!unit->seconds || unit->is_rate)
            throw Error(table_.sheet.source(),
                        "the moments are in " + quote(unit->text) + ", which pnsim cannot convert to a time",
                        table_.options.hints.unit);
        if (table_.found.unit && table_.found.unit->seconds != unit->seconds)
            throw Error(table_.sheet.source(),
                        "some moments are in " + quote(table_.found.unit->text) + " and others in " + quote(unit->text),
                        "Give all in one unit");
        table_.found.unit = unit;
    }

    void read_numbers() {
        table_.found.unit = table_.options.unit;
        // The columns share a clock, so they share a decimal mark too.
        NumberStyle style = number_style_of(table_.sheet);
        for (const std::size_t column : table_.layout.columns) {
            adopt_unit(unit_of(column));
            for (const std::size_t row : table_.rows) style.learn_from(table_.sheet.cell(row, column));
        }
        SourcePosition position = table_.sheet.source();
        for (std::size_t r = 0; r < table_.rows.size(); ++r) {
            position.line = table_.found.lines[r];
            for (std::size_t c = 0; c < table_.layout.columns.size(); ++c) {
                const std::string_view cell = table_.sheet.cell(table_.rows[r], table_.layout.columns[c]);
                if (marks_a_missing_value(cell)) continue;
                const Quantity quantity = split_quantity(cell);
                const std::optional<double> number = style.value_of(quantity.numeral, position);
                const std::optional<DataUnit> own = unit_in_cell(quantity.unit);
                if (!number || (!own && !quantity.unit.empty()))
                    table_.refuse_cell(table_.rows[r], table_.layout.columns[c]);
                adopt_unit(own);
                table_.found.columns[c][r] = *number;
            }
            refuse_split_numbers(table_.rows[r]);
        }
        drop_bare_total();
        recognise_a_calendar();
    }

    /// A last row without a label is a total if it has the sum of every column.
    void drop_bare_total() {
        constexpr std::size_t fewest_rows = 6;
        const auto ends_in_its_sum = [](const std::vector<double>& column) {
            double sum = 0;
            for (std::size_t r = 0; r + 1 < column.size(); ++r) sum += std::isnan(column[r]) ? 0 : column[r];
            return sum > 0 && std::abs(column.back() - sum) <= 1e-4 * sum;
        };
        Moments& found = table_.found;
        if (found.lines.size() < fewest_rows || !std::ranges::all_of(found.columns, ends_in_its_sum)) return;
        table_.add_note("line " + std::to_string(found.lines.back()) + " is left out as a total");
        found.lines.pop_back();
        for (std::vector<double>& column : found.columns) column.pop_back();
    }

    void refuse_split_numbers(std::size_t row) const {
        if (table_.sheet.delimiter() != ',' || !table_.layout.header ||
            table_.sheet.line(row).width <= table_.sheet.line(*table_.layout.header).written)
            return;
        if (!starts_with_digit(table_.sheet.cell(row, table_.sheet.line(row).width - 1))) return;
        throw_split_number(table_.sheet.source().at_line(table_.sheet.line(row).number));
    }

    /// Numbers that all lie within a tenth of each other, in this century, are Unix times or a spreadsheet's dates.
    void recognise_a_calendar() {
        const auto [least, greatest] = table_.range();
        if (greatest - least > least / 10) return;
        const double named = table_.found.unit ? table_.found.unit->seconds.value_or(0) : 0;
        for (const double unit : {1.0, 1e-3, 1e-6, 1e-9}) {
            if (least * unit < 9.4e8 || least * unit > 4.2e9 || (named > 0 && std::abs(named / unit - 1) > 1e-9))
                continue;
            const double origin = midnight_before(least * unit) / unit;
            table_.change_all([&](double moment) { return std::round((moment - origin) * unit * 1e6) / 1e6; });
            table_.add_note("the numbers are read as Unix times, whose days are those of UTC");
            return table_.use_the_clock();
        }
        // Other numbers of this size are seconds, or have few decimals, or spread further.
        const auto has_many_decimals = [](double days) { return std::abs(std::remainder(days, 1e-4)) > 1e-7; };
        if (least < 36526 || least > 73050 || (named > 0 && named != seconds_per_day) ||
            std::ranges::none_of(table_.found.columns.front(), has_many_decimals))
            return;
        table_.change_all([origin = std::floor(least)](double days) {
            return std::round((days - origin) * seconds_per_day * 1e3) / 1e3;
        });
        const auto is_whole = [](double seconds) { return !(std::abs(std::remainder(seconds, 1)) > 0.05); };
        if (std::ranges::all_of(table_.found.columns,
                                [&](const auto& column) { return std::ranges::all_of(column, is_whole); }))
            table_.change_all([](double seconds) { return std::round(seconds); });
        table_.add_note("the numbers are read as a spreadsheet's dates, which count days");
        table_.use_the_clock();
    }

    MomentTable table_;
};

}  // namespace

ColumnLayout layout_of(const Sheet& sheet, std::span<const std::string> headings) {
    constexpr std::size_t most_titles = 100;
    Row likeliest;
    std::size_t most_matches = 0;
    for (std::size_t r = 0; r < std::min(sheet.size(), most_titles); ++r) {
        const Row row = row_of(sheet, r);
        ColumnLayout layout{r};
        for (const std::string& heading : headings) {
            if (const auto column = column_headed(row, heading)) layout.columns.push_back(*column);
        }
        if (layout.columns.size() == headings.size()) return layout;
        if (std::pair(layout.columns.size(), row.cells.size()) <= std::pair(most_matches, likeliest.cells.size()))
            continue;
        most_matches = layout.columns.size();
        likeliest = row;
    }
    const std::string& missing = *std::ranges::find_if_not(
        headings, [&](const std::string& one) { return column_headed(likeliest, one).has_value(); });
    throw Error(sheet.source(), "the file has no column " + quote(missing),
                suggest(missing, likeliest.cells, "headings"));
}

DateOrder date_order_called(std::string_view name, const SourcePosition& position) {
    constexpr std::array<std::string_view, 4> names{"", "dmy", "mdy", "ymd"};
    const auto* const found = std::ranges::find(names, lower_case(name));
    if (found == names.end()) throw Error(position, quote(name) + " is no order of a date", "Write dmy, mdy or ymd");
    return static_cast<DateOrder>(found - names.begin());
}

Moments read_moments(const Sheet& sheet, const ColumnLayout& layout, const MomentOptions& options) {
    return MomentReader(sheet, layout, options).read();
}

}  // namespace pnsim::formats
