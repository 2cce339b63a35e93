// Dates and times of day as programs and people write them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace pnsim::formats {

constexpr double seconds_per_day = 86400;

/// The order of the day, the month and the year in a date.
enum class DateOrder : std::uint8_t { unknown, dmy, mdy, ymd };

/// A date, a time of day or both, before it is known what the numbers of the date mean.
struct Timestamp {
    struct Date {
        std::array<int, 3> parts{};
        DateOrder order = DateOrder::unknown;  ///< if the way it is written shows that
        bool has_short_year = false;
    };

    std::optional<Date> date;
    std::optional<double> seconds;  ///< since midnight
    std::optional<int> zone;        ///< the seconds by which its clock is ahead of UTC
};

/// Reads such as 2026-03-16T08:00:10.5+01:00, 16.03.2026 8:00, 3/16/26 8:00 AM, 16 Mar 2026 and 08:00:10.
[[nodiscard]] std::optional<Timestamp> timestamp_in(std::string_view cell);

/// The days since 1970 began, or nothing if there is no such day. The date's own order goes before `order`.
[[nodiscard]] std::optional<int> day_number(const Timestamp::Date& date, DateOrder order);

}  // namespace pnsim::formats
