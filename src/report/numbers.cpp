#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/words.hpp"
#include "pnsim/report/report.hpp"

namespace pnsim {
namespace {

/// An interval narrower than this share of the value is rounding in the sums, not chance.
constexpr double rounding_alone = 1e-9;

int exponent_of(double value) { return static_cast<int>(std::floor(std::log10(std::abs(value)))); }

std::string with_interval(const Estimate& estimate) {
    if (!estimate.has_value()) return "-";
    const double value = estimate.value;
    if (!estimate.half_width) return fmt::format("{:.6g} ± ?", value);
    const double width = *estimate.half_width;
    if (estimate.never_seen && value == 0) return fmt::format("< {:.2g}", width);
    if (width <= rounding_alone * std::abs(value)) return fmt::format("{:.10g}", value);

    // One digit of the half-width, or two if the first is 1 or 2. It is rounded up, so it never claims too much.
    int last = exponent_of(width);
    if (width < 2.95 * std::pow(10.0, last)) --last;
    const double unit = std::pow(10.0, last);
    const double shown_width = std::ceil(width / unit * (1 - 1e-12)) * unit;
    const double shown_value = std::round(value / unit) * unit + 0.0;
    const int leading = exponent_of(std::max(std::abs(value), width));
    if (leading >= -4 && leading < 9) {
        return fmt::format("{0:.{2}f} ± {1:.{2}f}", shown_value, shown_width, std::max(0, -last));
    }
    const double scale = std::pow(10.0, leading);
    return fmt::format("{0:.{2}f}e{3} ± {1:.{2}f}e{3}", shown_value / scale, shown_width / scale, leading - last,
                       leading);
}

}  // namespace

std::string as_text(const Estimate& estimate) {
    if (!estimate.exact || !estimate.has_value()) return with_interval(estimate);
    return fmt::format("{} [{:.6g}]{}", with_interval(estimate), *estimate.exact, estimate.disagrees() ? " !" : "");
}

std::string as_csv_cell(std::string_view text) { return csv_cell(text); }

}  // namespace pnsim
