// Chooses the ticks of an axis, and fits text into a given number of letters.
#include "report/page/axis.hpp"

#include <algorithm>
#include <array>
#include <sstream>

#include "results/round_number.hpp"
#include "support/unicode.hpp"

namespace pnsim::report {

void Axis::include(double value) {
    if (!std::isfinite(value)) return;
    low = std::min(low, value);
    high = std::max(high, value);
    is_whole = is_whole && value == std::floor(value);
}

void Axis::choose_step(double max_steps) {
    if (low > high) low = high = 0;
    if (high - low <= 1e-9 * std::abs(high)) {
        const double margin = is_whole ? 1 : std::abs(high) / 10;
        low -= low == 0 ? 0 : margin;
        high += margin;
    }
    step = std::max(round_number_from((high - low) / max_steps), is_whole ? 1.0 : 0.0);
}

void Axis::choose_clock_step(double max_steps, double seconds) {
    constexpr auto minutes = std::to_array<double>({1, 2, 5, 10, 15, 30, 60, 120, 180, 240, 360, 720});
    constexpr double minutes_in_a_day = 1440;
    choose_step(max_steps);
    const double least = (high - low) / max_steps * seconds / 60;
    const auto* const fitting = std::ranges::lower_bound(minutes, least);
    const double days = std::max(1.0, round_number_from(least / minutes_in_a_day));
    step = (fitting == minutes.end() ? days * minutes_in_a_day : *fitting) * 60 / seconds;
}

std::vector<double> Axis::ticks() const {
    std::vector<double> all;
    const double first = std::ceil(low / step - 1e-9);
    for (int i = 0; first + i <= high / step + 1e-9; ++i) all.push_back((first + i) * step + 0.0);
    return all;
}

double Axis::share(double value) const { return std::clamp((value - low) / (high - low), 0.0, 1.0); }

std::string shortened(const std::string& text, std::size_t most) {
    if (display_width(text) <= most) return text;
    const std::size_t bracket = text.ends_with(')') ? text.rfind(" (") : std::string::npos;
    const bool keeps_unit = bracket != std::string::npos && 2 * (text.size() - bracket) <= most + 2;
    const std::string unit = keeps_unit ? text.substr(bracket) : "";
    std::size_t filled = unit.size() + 1;
    std::string_view rest = text;
    while (!rest.empty()) {
        const std::string_view before = rest;
        take_character(rest);
        filled += display_width(before.substr(0, before.size() - rest.size()));
        if (filled > most) return text.substr(0, text.size() - before.size()) + "…" + unit;
    }
    return text;
}

std::vector<std::string> in_lines(const std::string& text, std::size_t most, std::size_t max_lines) {
    std::vector<std::string> lines;
    std::istringstream words(text);
    for (std::string word; words >> word;) {
        const bool fits = !lines.empty() && display_width(lines.back()) + 1 + display_width(word) <= most;
        if (fits || lines.size() == max_lines) {
            lines.back() += " " + word;
        } else {
            lines.push_back(word);
        }
    }
    for (std::string& line : lines) line = shortened(line, most);
    return lines;
}

}  // namespace pnsim::report
