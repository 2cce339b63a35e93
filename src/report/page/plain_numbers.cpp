// Rounds estimates to the digits that a reader takes in at a glance.
#include "report/page/plain_numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "pnsim/model/expression.hpp"

namespace pnsim::report {
namespace {

/// `whole` is the value that a share would have if it were all: 1, or 100 for a percentage.
std::string in_few_digits(const Estimate& estimate, double whole) {
    const double size = std::abs(estimate.value);
    Estimate shown = estimate;
    shown.exact.reset();
    if (size == 0 && estimate.never_seen && estimate.half_width >= 10.0)
        return fmt::format("< {:.0f}", std::ceil(estimate.half_width.value_or(0)));
    if (!estimate.has_value() || size == 0 || !std::isfinite(size)) return as_text(shown);
    const auto exponent = [](double number) { return static_cast<int>(std::floor(std::log10(number))); };
    int last = exponent(size) - 2;
    // An availability of 99.987% must not become 100%.
    if (size < whole && whole - size > 1e-10 * whole) last = std::min(last, exponent(whole - size) - 1);
    if (!estimate.half_width) return fmt::format("{:.3g} ± ?", estimate.value);
    if (*estimate.half_width > 0.5 * std::pow(10.0, std::min(last, 0))) return as_text(shown);
    if (size < 1e-4 || size >= 1e15) return fmt::format("{:.3g}", estimate.value);
    if (last >= 0) {
        const std::string count = counted(size, "unit");
        return (estimate.value < 0 ? "-" : "") + count.substr(0, count.find(' '));
    }
    std::string digits = fmt::format("{:.{}f}", estimate.value, -last);
    digits.erase(digits.find_last_not_of('0') + 1);
    if (digits.ends_with('.')) digits.pop_back();
    return digits;
}

/// A time of 0.05 min is easier to grasp as 3 s, and one of 5,400 s as 90 min.
std::string in_a_fitting_unit(const Estimate& time, const Labels& labels) {
    const std::optional<double> own = seconds_in(labels.time_unit());
    const double size = std::abs(time.value);
    if (own && size > 0 && (size < 1 || (size >= 120 && *own < 3600))) {
        for (const char* unit : {"h", "min", "s", "ms", "us", "ns"}) {
            const double factor = *own / seconds_in(unit).value_or(1);
            if (size * factor >= (factor < 1 ? 2 : 1)) return plain_number(scaled(time, factor)) + " " + unit;
        }
    }
    return plain_number(time) + " " + labels.unit(Quantity::time);
}

}  // namespace

Estimate scaled(const Estimate& estimate, double factor) {
    Estimate found{.value = estimate.value * factor, .never_seen = estimate.never_seen};
    if (estimate.half_width) found.half_width = *estimate.half_width * factor;
    return found;
}

std::string plain_number(const Estimate& estimate) { return in_few_digits(estimate, 1); }

std::string plain_number(const Estimate& estimate, Quantity quantity, const Labels& labels) {
    if (!estimate.has_value()) return "not known";
    switch (quantity) {
        case Quantity::share: {
            std::string text = in_few_digits(scaled(estimate, 100), 100);
            if (const std::size_t sign = text.find(" ±"); sign != std::string::npos) text.insert(sign, "%");
            return text.ends_with('?') ? text : text + "%";
        }
        case Quantity::time: return in_a_fitting_unit(estimate, labels);
        case Quantity::rate: return plain_number(estimate) + " " + labels.unit(quantity);
        case Quantity::unknown: break;
    }
    return plain_number(estimate);
}

}  // namespace pnsim::report
