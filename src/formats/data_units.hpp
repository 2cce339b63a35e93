// Recognises the units of time in the headings and cells of a data file.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace pnsim::formats {

/// A unit of time or of rate, as a data file names it.
struct DataUnit {
    std::string text;  ///< as the file has it
    /// The length of the unit, or of the first part of mm:ss. It is absent if it is variable or ambiguous, as for a
    /// month or "m".
    std::optional<double> seconds;
    bool is_rate = false;  ///< the unit counts events per that many seconds
};

/// The unit in a cell that holds nothing else, such as "s", "[min]", "hours", "mm:ss", "1/h" or "calls per hour".
[[nodiscard]] std::optional<DataUnit> unit_in_cell(std::string_view cell);

/// The name that a model has for the unit of this many seconds, such as "min". It is empty if there is none.
[[nodiscard]] std::string symbol_of(std::optional<double> seconds);

/// The heading of a column, split into a name and a unit.
struct Heading {
    std::string name;  ///< in lower case, and without its unit unless that is all
    std::optional<DataUnit> unit;
};

/// Finds the unit in "gap (s)", "gap, s", "gap_ms", "gap in minutes" or "seconds". No unit is found in "busy hour" or
/// "d".
[[nodiscard]] Heading split_heading(std::string_view heading);

/// The unit in a title such as "Times in minutes", "Calls (s)" or "Unit: ms".
[[nodiscard]] std::optional<DataUnit> unit_in_title(std::string_view title);

}  // namespace pnsim::formats
