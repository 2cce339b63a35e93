// The firing domain of a state class: bounds on the times that its clocks have left, and on their differences.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace pnsim::statespace::timed {

/// A length of time as a whole number of the net's ticks.
using Ticks = std::int64_t;
/// The longest finite delay. The sum of a few bounds then stays within 64 bits.
constexpr Ticks longest_delay = Ticks{1} << 58U;

/// An upper bound, "< c" or "<= c", stored as 2c or 2c + 1. So the smaller number is the tighter bound.
using Bound = std::int64_t;
constexpr Bound no_bound = INT64_MAX;

[[nodiscard]] constexpr Bound at_most(Ticks ticks) { return 2 * ticks + 1; }
[[nodiscard]] constexpr Bound below(Ticks ticks) { return 2 * ticks; }
[[nodiscard]] constexpr Ticks ticks_of(Bound bound) { return bound >> 1; }
[[nodiscard]] constexpr bool is_strict(Bound bound) { return (bound & 1) == 0; }
/// The bound on x + y, given one on x and one on y.
[[nodiscard]] constexpr Bound sum_of(Bound a, Bound b) {
    return a == no_bound || b == no_bound ? no_bound : a + b - ((a | b) & 1);
}

/// The values of a time x, by a bound on -x and a bound on x. By default it is [0, infinity).
struct Interval {
    Bound negated = at_most(0);
    Bound upper = no_bound;

    [[nodiscard]] static constexpr Interval point(Ticks ticks) { return {at_most(-ticks), at_most(ticks)}; }
    [[nodiscard]] constexpr Ticks low() const { return -ticks_of(negated); }
    [[nodiscard]] constexpr bool is_point() const { return sum_of(negated, upper) == at_most(0); }
    bool operator==(const Interval&) const = default;
};

/// A difference-bound matrix. Row 0 is the present, and each other row is the moment at which a clock runs out. Every
/// bound is as tight as the others allow, so two zones are the same set exactly if they are the same matrix.
class Zone {
public:
    using Row = std::uint32_t;
    /// Where a row of a new zone comes from: a row of the old one or, if that is 0, a clock that starts now.
    struct Source {
        Row row = 0;
        Interval fresh;
    };

    [[nodiscard]] Row rows() const { return rows_; }
    /// The bound on the moment of row `i` minus that of row `j`.
    [[nodiscard]] Bound at(Row i, Row j) const { return cells_[std::size_t{i} * rows_ + j]; }
    [[nodiscard]] Interval between(Row from, Row to) const { return {at(from, to), at(to, from)}; }

    /// Gives the zone that many rows, and returns their cells, row after row, for the caller to fill.
    [[nodiscard]] std::span<Bound> reset(Row rows);
    [[nodiscard]] std::span<const Bound> cells() const { return cells_; }

    /// Whether `row` minus each other row j can keep within `leads[j]`, all at once.
    [[nodiscard]] bool can_lead(Row row, std::span<const Bound> leads) const;
    /// Adds those conditions, which must be possible.
    void make_lead(Row row, std::span<const Bound> leads);
    /// Requires that `to` comes exactly that long after `from`, which must be possible.
    void fix(Row from, Row to, Ticks distance);
    /// Becomes the zone of these clocks, as it is at the moment of the row `now` of `old`.
    void assign(const Zone& old, Row now, std::span<const Source> sources);

private:
    void tighten(Row i, Row j, Bound bound);

    Row rows_ = 1;
    std::vector<Bound> cells_{at_most(0)};
};

}  // namespace pnsim::statespace::timed
