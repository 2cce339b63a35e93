// Reads durations and logs from tables, as people and spreadsheets save them. docs/reference/fit.md has the rules.

#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "pnsim/formats/load.hpp"
#include "pnsim/model/observations.hpp"

namespace pnsim {

/// Which columns to read, by their headings in any letter case, and how.
struct ColumnOptions {
    std::string column;  ///< for `load_durations`; may be empty if the file has only one
    // These three are for `load_log`.
    std::string arrival;
    std::string start;
    std::string end;
    /// The unit of plain numbers, such as "min", whatever the headings say. Timestamps are converted to it.
    std::string unit;
    /// The order of the parts of a date such as 03/04/26: "dmy", "mdy" or "ymd". If it is empty, the dates must show
    /// it.
    std::string dates;
};

// All of these throw Error, with file and line, for what they cannot read or would misread.

/// Reads one column. If it holds moments, the durations are the gaps between them.
[[nodiscard]] ObservedDurations load_durations(const std::filesystem::path& file, const ColumnOptions& columns = {},
                                               const LoadOptions& options = {});
/// Reads three columns of timestamps, clock times or plain numbers.
[[nodiscard]] QueueLog load_log(const std::filesystem::path& file, const ColumnOptions& columns,
                                const LoadOptions& options = {});

// These read the same from memory. Messages call the table by `name`.
[[nodiscard]] ObservedDurations read_durations(std::string_view bytes, const std::string& name,
                                               const ColumnOptions& columns = {}, const LoadOptions& options = {});
[[nodiscard]] QueueLog read_log(std::string_view bytes, const std::string& name, const ColumnOptions& columns,
                                const LoadOptions& options = {});

}  // namespace pnsim
