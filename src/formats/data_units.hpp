// The units that the headings and cells of a data file name.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace pnsim::formats {

struct DataUnit {
    std::string text;  ///< as the file has it
    /// Its length. For mm:ss, that of the first part. Nothing for one of no fixed or clear length, such as a month or
    /// m.
    std::optional<double> seconds;
    bool is_rate = false;  ///< it is "per" so many seconds
};

/// Of a cell that holds only a unit: "s", "[min]", "hours", "mm:ss", "1/h", "calls per hour".
[[nodiscard]] std::optional<DataUnit> unit_in_cell(std::string_view cell);

struct Heading {
    std::string name;  ///< in lower case, and without its unit unless that is all
    std::optional<DataUnit> unit;
};

/// Finds the unit in "gap (s)", "gap, s", "gap_ms", "gap in minutes" or "seconds". The last word of "busy hour" or "d"
/// is none.
[[nodiscard]] Heading split_heading(std::string_view heading);

/// Of a title that says "Times in minutes", "Calls (s)" or "Unit: ms".
[[nodiscard]] std::optional<DataUnit> unit_in_title(std::string_view title);

}  // namespace pnsim::formats
