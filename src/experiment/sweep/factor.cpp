// Parses the values of a factor, which are a list of single values and ranges.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "pnsim/experiment/sweep.hpp"
#include "support/words.hpp"

namespace pnsim {
namespace {

[[noreturn]] void throw_error(std::string_view values, const std::string& cause) {
    throw Error(SourcePosition::in("`SweepOptions::factors`"), quote(values) + " " + cause,
                "Write 10..16, 0.1..0.9:0.1 or 1,2,5");
}

void append_range(std::string_view range, std::vector<std::string>& values) {
    const std::size_t dots = range.find("..");
    const std::size_t colon = std::min(range.size(), range.find(':', dots));
    const auto number = [&](std::string_view text) {
        const auto value = as_number(text);
        if (!value || range.find("...") != std::string_view::npos) throw_error(range, "is not a range of numbers");
        return *value;
    };
    const double first = number(range.substr(0, dots));
    const double last = number(range.substr(dots + 2, colon - dots - 2));
    const bool has_step = colon < range.size();
    if (!has_step && std::abs(last - first - std::round(last - first)) > 1e-9) throw_error(range, "needs a step");
    const double step = std::copysign(has_step ? number(range.substr(colon + 1)) : 1, last - first);
    const double steps = std::floor((last - first) / step + 1e-9);
    if (!(steps + static_cast<double>(values.size()) < SweepOptions::most_points)) {
        throw_error(range, fmt::format("makes more than {} values", SweepOptions::most_points));
    }
    // Fourteen digits drop the rounding error, so that 0.1 + 2 * 0.1 is 0.3.
    for (int i = 0; i <= static_cast<int>(steps); ++i) {
        const double value = first + i * step;
        values.push_back(fmt::format("{:.14g}", std::abs(value / step) < 1e-9 ? 0 : value));
    }
}

}  // namespace

std::vector<std::string> items_of(std::string_view list) {
    std::vector<std::string> items;
    int open = 0;
    for (std::size_t begin = 0, end = 0; end <= list.size(); ++end) {
        if (end < list.size()) {
            const char c = list[end];
            open += static_cast<int>(c == '(' || c == '[') - static_cast<int>(c == ')' || c == ']');
            if (c != ',' || open > 0) continue;
        }
        items.emplace_back(trimmed(list.substr(begin, end - begin)));
        begin = end + 1;
    }
    return items;
}

Factor factor_of(std::string_view name, std::string_view values) {
    Factor factor{.name = std::string(trimmed(name))};
    for (std::string& item : items_of(values)) {
        if (item.empty()) throw_error(values, "lacks a value");
        if (item.find("..") != std::string::npos && item.find('(') == std::string::npos) {
            append_range(item, factor.values);
        } else {
            factor.values.push_back(std::move(item));
        }
    }
    return factor;
}

}  // namespace pnsim
