// What the two readers of moments share: one reads plain numbers, and the other timestamps.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "formats/moments.hpp"
#include "support/words.hpp"

namespace pnsim::formats {

[[nodiscard]] inline bool marks_a_missing_value(std::string_view cell) {
    constexpr auto marks =
        std::to_array<std::string_view>({"", "-", "--", "na", "n/a", "#n/a", "nan", "nat", "null", "none"});
    return cell.size() <= 4 && std::ranges::count(marks, lower_case(cell)) > 0;
}

[[nodiscard]] inline double midnight_before(double seconds) {
    return std::floor(seconds / seconds_per_day) * seconds_per_day;
}

/// The cells that hold moments, and what has been read from them.
struct MomentTable {
    const Sheet& sheet;
    const ColumnLayout& layout;
    const MomentOptions& options;
    std::vector<std::size_t> rows;  ///< those of the sheet that hold events
    Moments found;

    [[nodiscard]] std::string_view heading(std::size_t column) const {
        return layout.header ? sheet.cell(*layout.header, column) : "";
    }

    /// The first value in the column, if it has any.
    [[nodiscard]] std::string_view first_cell(std::size_t column) const {
        const auto row =
            std::ranges::find_if_not(rows, [&](std::size_t r) { return marks_a_missing_value(sheet.cell(r, column)); });
        return row == rows.end() ? "" : sheet.cell(*row, column);
    }

    [[noreturn]] void refuse(std::size_t row, std::size_t column, const std::string& cause,
                             const std::string& hint) const {
        throw Error(sheet.source().at_line(sheet.line(row).number), quote(sheet.cell(row, column)) + " " + cause, hint);
    }

    [[noreturn]] void refuse_cell(std::size_t row, std::size_t column) const {
        refuse(row, column, "is not a moment, or not written like the others",
               "Write all as in 2026-03-16 08:30:00 or 08:30:00, or all as numbers");
    }

    template <class Change>
    void change_all(const Change& change) {
        for (std::vector<double>& column : found.columns) std::ranges::transform(column, column.begin(), change);
    }

    [[nodiscard]] std::pair<double, double> range() const {
        double least = HUGE_VAL;
        double greatest = -HUGE_VAL;
        for (const std::vector<double>& column : found.columns) {
            for (const double moment : column) {
                least = moment < least ? moment : least;
                greatest = moment > greatest ? moment : greatest;
            }
        }
        return {least, greatest};
    }

    /// The moments are in seconds now. They are converted if the user has named a unit.
    void use_the_clock() {
        found.are_clock_times = true;
        found.unit = options.unit.value_or(DataUnit{"s", 1.0});
        if (options.unit) change_all([unit = *found.unit->seconds](double seconds) { return seconds / unit; });
    }

    void add_note(const std::string& words) {
        found.notes.push_back("In " + sheet.source().text() + ", " + words + ".");
    }
};

/// Fills in `table.found` from dates and times of day.
void read_timestamps(MomentTable& table);

}  // namespace pnsim::formats
