// Turns columns of dates and times of day into seconds. The whole table decides what no single cell can: the order of
// day and month, and the day of a time that has no date.
#include <utility>

#include "formats/moment_table.hpp"

namespace pnsim::formats {
namespace {

constexpr double half_a_day = seconds_per_day / 2;

class ClockReader {
public:
    explicit ClockReader(MomentTable& table) : table_(table), order_(table.options.order) {}

    void read() {
        const std::optional<DataUnit> named = table_.options.unit
                                                  ? table_.options.unit
                                                  : split_heading(table_.heading(table_.layout.columns.front())).unit;
        lacks_hours_ = named && named->seconds == 60 && named->text.find(':') != std::string::npos;
        for (const std::size_t column : table_.layout.columns) date_columns_.push_back(column_of_dates(column));
        for (std::size_t r = 0; r < table_.rows.size(); ++r) read_row(r);
        if (!first_day_) count_the_days();
        // The time of day is that of the earliest moment's zone.
        const double origin = midnight_before(table_.range().first + earliest_.second) - earliest_.second;
        table_.change_all([&](double moment) { return moment - origin; });
        table_.use_the_clock();
    }

private:
    /// For a column of times without dates, the nearest column of dates to its left, or else to its right.
    [[nodiscard]] std::optional<std::size_t> column_of_dates(std::size_t column) {
        const auto own = timestamp_in(table_.first_cell(column));
        if (!own || own->date) return std::nullopt;
        std::optional<std::size_t> dates;
        for (std::size_t c = 0; c < table_.sheet.line(table_.rows.front()).width && !(dates && c > column); ++c) {
            const auto other = timestamp_in(table_.sheet.cell(table_.rows.front(), c));
            if (other && other->date && other->seconds.value_or(0) == 0) dates = c;
        }
        if (dates && std::ranges::count(date_columns_, dates) == 0)
            table_.add_note("the dates are read from column " + (table_.heading(*dates).empty()
                                                                     ? std::to_string(*dates + 1)
                                                                     : quote(table_.heading(*dates))));
        return dates;
    }

    /// Calls `visit(date, row, column)` for each date in turn, until it returns true.
    template <class Visit>
    void visit_dates(const Visit& visit) const {
        for (const std::size_t row : table_.rows) {
            for (std::size_t c = 0; c < table_.layout.columns.size(); ++c) {
                const std::size_t column = date_columns_[c].value_or(table_.layout.columns[c]);
                const auto date = timestamp_in(table_.sheet.cell(row, column)).value_or(Timestamp{}).date;
                if (date && visit(*date, row, column)) return;
            }
        }
    }

    /// Dates such as 26-03-16 and 26-03-17 would be a year apart if the year came last.
    void refuse_years_that_may_come_first(const Timestamp::Date& first) const {
        std::optional<std::pair<std::size_t, std::size_t>> another_year;
        visit_dates([&](const Timestamp::Date& date, std::size_t row, std::size_t column) {
            if (date.has_short_year && date.parts[2] != first.parts[2]) another_year = {row, column};
            if (date.parts[0] != first.parts[0]) another_year.reset();
            return date.parts[0] != first.parts[0];
        });
        if (another_year)
            table_.refuse(another_year->first, another_year->second, "may begin or end with its year",
                          table_.options.hints.order);
    }

    /// Finds the order of a date that does not show it itself. One day above 12 in the file settles it for all.
    void settle_order_of(const Timestamp::Date& own, std::size_t row, std::size_t column) {
        if (own.has_short_year && !std::exchange(has_checked_years_, true)) refuse_years_that_may_come_first(own);
        if (own.order != DateOrder::unknown || own.parts[0] == own.parts[1]) return;
        visit_dates([&](const Timestamp::Date& date, std::size_t, std::size_t) {
            if (date.order == DateOrder::unknown && std::max(date.parts[0], date.parts[1]) > 12)
                order_ = date.parts[0] > 12 ? DateOrder::dmy : DateOrder::mdy;
            return order_ != DateOrder::unknown;
        });
        if (order_ != DateOrder::unknown) return;
        table_.refuse(row, column,
                      "has a day and a month that could be swapped, and no other date shows which is first",
                      table_.options.hints.order);
    }

    [[nodiscard]] double midnight_of(const Timestamp::Date& date, std::size_t row, std::size_t column) {
        if (date.parts != last_date_.parts || date.order != last_date_.order || !last_day_) {
            if (order_ == DateOrder::unknown) settle_order_of(date, row, column);
            last_date_ = date;
            last_day_ = day_number(date, order_);
        }
        if (!last_day_)
            table_.refuse(row, column, "has a date that does not exist, or is in another order than the rest",
                          "Mend the row, or remove it");
        if (!first_day_) first_day_ = last_day_;
        return (*last_day_ - *first_day_) * seconds_per_day;
    }

    /// The midnight that the column of dates gives. A date may be written only in the first row of its day.
    [[nodiscard]] double midnight_beside(std::size_t row, std::size_t column) {
        const std::string_view cell = table_.sheet.cell(row, column);
        if (cell.empty()) return carried_midnight_;
        const std::optional<Timestamp> stamp = timestamp_in(cell);
        if (!stamp || !stamp->date) table_.refuse(row, column, "is not a date", "Write it as in 2026-03-16");
        return carried_midnight_ = midnight_of(*stamp->date, row, column);
    }

    void read_row(std::size_t r) {
        const std::size_t row = table_.rows[r];
        double before = NAN;
        for (std::size_t c = 0; c < table_.layout.columns.size(); ++c) {
            const std::size_t column = table_.layout.columns[c];
            const std::string_view cell = table_.sheet.cell(row, column);
            if (marks_a_missing_value(cell)) continue;
            const std::optional<Timestamp> stamp = timestamp_in(cell);
            if (!stamp) table_.refuse_cell(row, column);
            double moment = stamp->seconds.value_or(0);
            if (lacks_hours_ && !stamp->date && std::ranges::count(cell, ':') == 1) moment /= 60;
            if (stamp->date) {
                moment += midnight_of(*stamp->date, row, column);
            } else {
                if (c == 0 && first_day_ && !date_columns_[c])
                    table_.refuse(row, column, "has no date, as others have", "Add it");
                moment += date_columns_[c]     ? midnight_beside(row, *date_columns_[c])
                          : std::isnan(before) ? 0
                                               : midnight_before(before);
                if (moment < before - half_a_day) moment += seconds_per_day;
            }
            if (has_zones_.value_or(stamp->zone.has_value()) != stamp->zone.has_value())
                table_.refuse(
                    row, column,
                    stamp->zone ? "has a time zone, which others lack" : "lacks the time zone that others have",
                    "Give it for all or for none");
            has_zones_ = stamp->zone.has_value();
            before = moment;
            table_.found.columns[c][r] = moment - stamp->zone.value_or(0);
            earliest_ = std::min(earliest_, {table_.found.columns[c][r], stamp->zone.value_or(0)});
        }
    }

    /// Times without dates show the next day by going back past midnight, if the rows are in order.
    void count_the_days() {
        const std::vector<double> times = table_.found.columns.front();
        std::vector<std::size_t> order;
        for (std::size_t r = 0; r < times.size(); ++r) {
            if (!std::isnan(times[r])) order.push_back(r);
        }
        std::size_t rises = 0;
        std::size_t falls = 0;
        for (std::size_t i = 1; i < order.size(); ++i) {
            const double shorter_way = std::remainder(times[order[i]] - times[order[i - 1]], seconds_per_day);
            rises += shorter_way > 0 ? 1 : 0;
            falls += shorter_way < 0 ? 1 : 0;
        }
        if (falls > rises) std::ranges::reverse(order);
        const auto [least, greatest] = table_.range();
        const auto is_far_back = [&, span = greatest - least](std::size_t i) {
            return times[order[i - 1]] - times[order[i]] > span / 2;
        };
        std::size_t jumps = 0;
        for (std::size_t i = 1; i < order.size(); ++i) jumps += is_far_back(i) ? 1 : 0;
        // In shuffled rows, one step in eight goes that far back. They can only be of one day.
        if (jumps > 2 && 16 * jumps > order.size())
            return table_.add_note(
                "there are no dates and the rows are in no order, so all are taken to be of one day");
        double days = 0;
        for (std::size_t i = 1; i < order.size(); ++i) {
            const double step = times[order[i]] - times[order[i - 1]];
            if (step < -half_a_day) {
                ++days;
            } else if (step > 1.75 * half_a_day) {
                --days;  // Rows in the order of leaving cross midnight more than once.
            } else if (is_far_back(i)) {
                table_.refuse(table_.rows[order[i]], table_.layout.columns.front(),
                              "is much earlier than its neighbour, and may be of another day or of the same",
                              "Add a column of dates, or sort the rows of a single day");
            }
            for (std::vector<double>& column : table_.found.columns) column[order[i]] += days * seconds_per_day;
        }
        if (days != 0)
            table_.add_note(
                "there are no dates, so a new day is taken to begin where the time goes back past midnight");
    }

    MomentTable& table_;
    DateOrder order_;
    bool has_checked_years_ = false;
    bool lacks_hours_ = false;  ///< the unit is mm:ss, so 12:30 is twelve and a half minutes
    std::vector<std::optional<std::size_t>> date_columns_;
    Timestamp::Date last_date_;
    std::optional<int> last_day_;
    std::optional<int> first_day_;
    double carried_midnight_ = 0;
    std::optional<bool> has_zones_;
    std::pair<double, int> earliest_{HUGE_VAL, 0};  ///< a moment and its zone
};

}  // namespace

void read_timestamps(MomentTable& table) { ClockReader(table).read(); }

}  // namespace pnsim::formats
