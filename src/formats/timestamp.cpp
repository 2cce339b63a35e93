#include "formats/timestamp.hpp"

#include <algorithm>
#include <chrono>
#include <span>

#include "formats/numerals.hpp"
#include "support/words.hpp"

namespace pnsim::formats {
namespace {

constexpr auto month_names =
    std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july", "august",
                                     "september", "october", "november", "december"});
constexpr auto weekday_names =
    std::to_array<std::string_view>({"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"});

/// Takes the parts of a timestamp off the front of a text. After a failure, what is left of the text is of no use.
class TimestampScanner {
public:
    explicit TimestampScanner(std::string_view text) : rest_(text) {}

    std::optional<Timestamp> scan() {
        Timestamp found;
        if (name_among(weekday_names) > 0) skip(".,");
        const std::size_t digits = digits_ahead();
        const bool is_compact = digits == 8 || digits == 14;
        if (digits == 0 || !rest_.substr(digits).starts_with(':')) {
            found.date = is_compact ? compact_date() : date();
            // Eight digits alone are more likely a number than a date.
            if (!found.date || rest_.empty()) return found.date && !is_compact ? std::optional(found) : std::nullopt;
            if (!accept("T") && !accept(" at ")) skip(".,:_");
        }
        found.seconds = time_of_day(found.date.has_value(), is_compact);
        if (!rest_.empty()) found.zone = zone();
        return found.seconds && rest_.empty() && !failed_ ? std::optional(found) : std::nullopt;
    }

private:
    [[nodiscard]] std::size_t digits_ahead() const {
        return static_cast<std::size_t>(std::ranges::find_if_not(rest_, is_digit) - rest_.begin());
    }

    /// Takes from `fewest` to `most` digits.
    int number(std::size_t fewest, std::size_t most) {
        int value = 0;
        std::size_t taken = 0;
        for (; taken < most && taken < rest_.size() && is_digit(rest_[taken]); ++taken)
            value = 10 * value + (rest_[taken] - '0');
        rest_.remove_prefix(taken);
        failed_ = failed_ || taken < fewest;
        return value;
    }

    bool accept(std::string_view text) {
        const bool is_there = rest_.starts_with(text);
        if (is_there) rest_.remove_prefix(text.size());
        return is_there;
    }

    /// Skips these marks and all blanks, including the no-break ones that some programs put before AM.
    void skip(std::string_view marks) {
        while (!rest_.empty() && !is_digit(rest_.front())) {
            if (accept("\u00a0") || accept("\u202f")) continue;
            if (rest_.front() != ' ' && marks.find(rest_.front()) == std::string_view::npos) return;
            rest_.remove_prefix(1);
        }
    }

    /// Takes one of the names, or at least its first three letters, and returns its number from 1. Otherwise 0.
    int name_among(std::span<const std::string_view> names) {
        const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
        const auto length = static_cast<std::size_t>(std::ranges::find_if_not(rest_, is_letter) - rest_.begin());
        if (length < 3) return 0;
        const std::string word = lower_case(rest_.substr(0, length));
        const auto found = std::ranges::find_if(names, [&](std::string_view name) { return name.starts_with(word); });
        if (found == names.end()) return 0;
        rest_.remove_prefix(length);
        return static_cast<int>(found - names.begin()) + 1;
    }

    std::optional<Timestamp::Date> compact_date() {
        const Timestamp::Date found{{number(4, 4), number(2, 2), number(2, 2)}, DateOrder::ymd};
        return found.parts[0] / 200 >= 9 && found.parts[0] < 2200 ? std::optional(found) : std::nullopt;
    }

    std::optional<Timestamp::Date> date() {
        Timestamp::Date found;
        auto& [first, second, third] = found.parts;
        if (first = name_among(month_names); first > 0) {
            found.order = DateOrder::mdy;
            skip(".-/");
            second = number(1, 2);
            skip(",-/");
        } else {
            if (digits_ahead() == 4) found.order = DateOrder::ymd;
            first = number(1, found.order == DateOrder::ymd ? 4 : 2);
            const std::string_view mark = rest_.substr(0, 1);
            if (mark.find_first_of("-/. ") != 0) return std::nullopt;
            skip(mark);
            second = name_among(month_names);
            if (second == 0 && mark == " ") return std::nullopt;
            // No country that writes dates with points puts the month first.
            if (found.order == DateOrder::unknown && (second > 0 || mark == ".")) found.order = DateOrder::dmy;
            if (second == 0) second = number(1, 2);
            if (!accept(mark) && !accept(".") && !accept(",")) return std::nullopt;
            skip("");
        }
        const std::size_t digits = digits_ahead();
        found.has_short_year = found.order != DateOrder::ymd && digits == 2;
        if (found.order == DateOrder::ymd ? digits > 2 : digits != 2 && digits != 4) return std::nullopt;
        third = number(1, 4);
        return failed_ ? std::nullopt : std::optional(found);
    }

    /// Without a date, the hours may go on past 24, as those of a stopwatch do.
    std::optional<double> time_of_day(bool has_date, bool is_compact) {
        int hours = number(1, has_date ? 2 : 6);
        if (!accept(":") && !is_compact) return std::nullopt;
        const int minutes = number(2, 2);
        double seconds = 0;
        if (accept(":") || (is_compact && starts_with_digit(rest_))) {
            seconds = number(2, 2);
            if (accept(".") || accept(",")) seconds += fraction();
        }
        skip("");
        if (const std::string half = rest_.size() < 2 ? "" : lower_case(rest_.substr(0, 3));
            half.starts_with("am") || half.starts_with("pm") || half == "a.m" || half == "p.m") {
            if (hours > 12) return std::nullopt;
            hours = hours % 12 + (half.front() == 'p' ? 12 : 0);
            rest_.remove_prefix(half[1] == '.' ? 3 : 2);
            skip(".");
        }
        if (minutes > 59 || seconds >= 61 || (has_date && hours > 24)) return std::nullopt;
        return 3600.0 * hours + 60 * minutes + seconds;
    }

    double fraction() {
        double digits = 0;
        double scale = 1;
        for (; starts_with_digit(rest_); scale *= 10) digits = 10 * digits + number(1, 1);
        return digits / scale;
    }

    int zone() {
        if (accept("Z")) return 0;
        if (!accept("UTC")) accept("GMT");
        const bool is_behind = accept("-");
        if (!is_behind && !accept("+")) return 0;
        const int hours = number(1, 2);
        const int minutes = accept(":") || !rest_.empty() ? number(2, 2) : 0;
        failed_ = failed_ || hours > 14 || minutes > 59;
        return (is_behind ? -60 : 60) * (60 * hours + minutes);
    }

    std::string_view rest_;
    bool failed_ = false;
};

}  // namespace

std::optional<Timestamp> timestamp_in(std::string_view cell) {
    constexpr std::size_t longest = 64;
    return cell.size() > longest ? std::nullopt : TimestampScanner(cell).scan();
}

std::optional<int> day_number(const Timestamp::Date& date, DateOrder order) {
    const bool may_be_turned = date.has_short_year && order == DateOrder::ymd;
    if (date.order != DateOrder::unknown && !may_be_turned) order = date.order;
    auto [day, month, year] = date.parts;
    if (order == DateOrder::mdy) std::swap(day, month);
    if (order == DateOrder::ymd) std::swap(day, year);
    if (date.has_short_year) year += year < 70 ? 2000 : 1900;
    if (day > 31) return std::nullopt;
    const std::chrono::year_month_day found{std::chrono::year(year), std::chrono::month(static_cast<unsigned>(month)),
                                            std::chrono::day(static_cast<unsigned>(day))};
    if (!found.ok()) return std::nullopt;
    return static_cast<int>(std::chrono::sys_days(found).time_since_epoch().count());
}

}  // namespace pnsim::formats
