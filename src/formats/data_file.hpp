// Reads a table of observations or a schedule as people save one, with titles, headings, units, remarks and totals.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/data_units.hpp"
#include "formats/table.hpp"

namespace pnsim::formats {

/// What a column holds. A cell such as 8:30 is unambiguous only among the times of a schedule.
enum class Role : std::uint8_t { durations, schedule_times, schedule_values };

/// The value in one cell.
struct Datum {
    double number = 0;
    /// The length of the unit that the cell itself names, as "90 s" and "8:30" do.
    std::optional<double> unit_seconds;
    bool is_clock_time = false;
};

/// The hints that tell the user how to settle a doubt. The defaults are for a file that a model names.
struct ReadingHints {
    std::string column = R"(Choose one by its heading, as in column="seconds")";
    std::string clock =
        R"(Write it with all three parts, as in 0:03:30, or add unit="mm:ss" or unit="hh:mm" after the file)";
    std::string unit = R"(Name their unit after the file, as in unit="min")";
    std::string order = R"(Add dates="dmy", "mdy" or "ymd" after the file, or write dates as in 2026-03-16)";
};

/// The column that has this heading in any letter case, with or without a unit.
[[nodiscard]] std::optional<std::size_t> column_headed(const Row& row, const std::string& heading);

/// Throws the Error for a row in which a decimal comma may have been taken for a delimiter.
[[noreturn]] void throw_split_number(const SourcePosition& position);

/// A data file whose header and columns have been identified.
class DataFile {
public:
    /// `heading` names the column of values, and may be empty if there is no other. Throws Error.
    DataFile(const Sheet& sheet, const std::string& heading, bool is_schedule, ReadingHints hints = {});

    /// Leaves out the rows whose value is empty, with a note. Otherwise `read` refuses them.
    void drop_empty_cells();

    /// The unit that the file gives for a column. `unit` overrides it when the column is read.
    [[nodiscard]] std::optional<DataUnit> unit_of(Role role) const;
    [[nodiscard]] std::vector<Datum> read(Role role, const std::optional<DataUnit>& unit) const;

    /// Notes on what was left out or assumed.
    [[nodiscard]] const Notes& notes() const { return notes_; }

private:
    [[nodiscard]] std::size_t column_of(Role role) const { return role == Role::schedule_times ? times_ : values_; }
    void split_off_header(const std::string& heading, bool is_schedule);
    void choose_columns(const std::string& heading, bool is_schedule);
    [[nodiscard]] std::size_t column_of_times(const std::vector<std::size_t>& candidates) const;
    void refuse_split_numbers() const;
    void drop_summary_rows();

    SourcePosition source_;
    ReadingHints hints_;
    char delimiter_;
    NumberStyle style_;
    std::vector<Row> titles_;
    Row header_;
    Row units_;
    std::vector<Row> rows_;
    std::size_t times_ = 0;
    std::size_t values_ = 0;
    Notes notes_;
};

}  // namespace pnsim::formats
