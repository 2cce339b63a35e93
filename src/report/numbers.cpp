// Formats an estimate with no more digits than its confidence interval justifies.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "pnsim/report/report.hpp"
#include "report/grid.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

using Notation = report::Cell::Notation;

/// An interval narrower than this fraction of the value comes from floating-point rounding, and is not shown.
constexpr double negligible_width = 1e-9;

int exponent_of(double value) { return static_cast<int>(std::floor(std::log10(std::abs(value)))); }

report::Cell cell_of(std::string value, std::string interval, Notation notation = Notation::ordinary) {
    report::Cell cell(std::move(value));
    cell.interval = std::move(interval);
    cell.notation = notation;
    return cell;
}

report::Cell with_interval(const Estimate& estimate) {
    if (!estimate.has_value()) return "-";
    const double value = estimate.value;
    if (!estimate.half_width) return cell_of(fmt::format("{:.6g}", value), " ± ?", Notation::unknown_interval);
    const double width = *estimate.half_width;
    if (estimate.never_seen && value == 0) return cell_of(fmt::format("< {:.2g}", width), "", Notation::upper_bound);
    if (width <= negligible_width * std::abs(value)) return fmt::format("{:.10g}", value);

    // The half-width gets one digit, or two if the first is 1 or 2. It is rounded up, so as not to overstate precision.
    int last = exponent_of(width);
    if (width < 2.95 * std::pow(10.0, last)) --last;
    const double unit = std::pow(10.0, last);
    const double shown_width = std::ceil(width / unit * (1 - 1e-12)) * unit;
    const double shown_value = std::round(value / unit) * unit + 0.0;
    const int leading = exponent_of(std::max(std::abs(value), width));
    if (leading >= -4 && leading < 9) {
        const int decimals = std::max(0, -last);
        return cell_of(fmt::format("{:.{}f}", shown_value, decimals), fmt::format(" ± {:.{}f}", shown_width, decimals));
    }
    const auto scientific = [&](double number) {
        if (number == 0) return std::string("0");
        return fmt::format("{:.{}f}e{}", number / std::pow(10.0, leading), leading - last, leading);
    };
    return cell_of(scientific(shown_value), " ± " + scientific(shown_width));
}

}  // namespace

report::Cell::Cell(const Estimate& estimate) : Cell(with_interval(estimate)) {
    if (!estimate.exact || !estimate.has_value()) return;
    (interval.empty() ? text : interval) +=
        fmt::format(" [{:.6g}]{}", *estimate.exact, estimate.disagrees() ? " !" : "");
}

std::string as_text(const Estimate& estimate) {
    const report::Cell cell(estimate);
    return cell.text + cell.interval;
}

std::string as_csv_cell(std::string_view text) { return csv_cell(text); }

}  // namespace pnsim
