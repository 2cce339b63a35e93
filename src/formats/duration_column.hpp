// Reads a column of durations, or one of moments and then the gaps between them.
#pragma once

#include <cstdint>

#include "formats/data_file.hpp"
#include "formats/moments.hpp"

namespace pnsim::formats {

/// What a column holds.
enum class Content : std::uint8_t { unknown, durations, moments };

/// How a column of durations is to be read.
struct DurationRequest {
    std::string heading;    ///< may be empty if there is one column
    MomentOptions moments;  ///< its unit is also that of durations
    bool ignores_units = false;
    Content content = Content::unknown;
    /// The values are for a trace. Their order then matters, so nobody would sort them, and moments need a first gap.
    bool are_replayed = false;
    /// The first gap of clock times begins at midnight. Otherwise it is 0.
    bool from_midnight = false;
    bool skips_empty_cells = false;
};

struct DurationColumn {
    std::vector<Datum> data;
    std::optional<DataUnit> unit;  ///< of the data that name none of their own
    std::string heading;
    Notes notes;
};

/// Throws Error for what it cannot read or would misread, such as a column for a trace that may hold either kind.
[[nodiscard]] DurationColumn duration_column_in(const Sheet& sheet, const DurationRequest& request);

}  // namespace pnsim::formats
