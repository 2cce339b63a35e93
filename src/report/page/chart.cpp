// Draws a chart as SVG: its scales, axes, legend and traces.
#include "report/page/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "pnsim/report/report.hpp"
#include "report/page/markup.hpp"
#include "results/round_number.hpp"
#include "support/unicode.hpp"

namespace pnsim::report {
namespace {

using Sample = Chart::Sample;
using Style = Chart::Style;

// This is the colour-blind-safe palette of Okabe and Ito (2008), with a darker yellow.
constexpr std::array<const char*, Chart::colours> palette{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                          "#e69f00", "#56b4e9", "#334155", "#8c7a00"};
constexpr double width = 560;
constexpr double plot_height = 220;
constexpr double left = 68;
constexpr double right = width - 20;
constexpr double letter_width = 7;
constexpr double line_height = 18;
/// With more samples than this, a curve has no dots and a scatter plot has small ones.
constexpr std::size_t few_samples = 64;

const char* colour_of(std::size_t index) { return palette.at(index % palette.size()); }

/// Cuts the text to the width of `most` Latin letters, and adds an ellipsis if it was longer.
std::string shortened(const std::string& text, std::size_t most) {
    std::size_t filled = 0;
    for (std::string_view rest = text; !rest.empty();) {
        const std::string_view before = rest;
        take_character(rest);
        filled += display_width(before.substr(0, before.size() - rest.size()));
        if (filled > most) return text.substr(0, text.size() - before.size()) + "…";
    }
    return text;
}

/// The range of values on one axis, and the distance between its ticks.
struct Axis {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    double step = 1;
    bool is_whole = true;

    void include(double value) {
        if (!std::isfinite(value)) return;
        low = std::min(low, value);
        high = std::max(high, value);
        is_whole = is_whole && value == std::floor(value);
    }

    /// Widens an empty range, and chooses a round step that divides the range into at most `max_steps` parts.
    void choose_step(double max_steps) {
        if (low > high) low = high = 0;
        if (high - low <= 1e-9 * std::abs(high)) {
            const double margin = is_whole ? 1 : std::abs(high) / 10;
            low -= low == 0 ? 0 : margin;
            high += margin;
        }
        step = std::max(round_number_from((high - low) / max_steps), is_whole ? 1.0 : 0.0);
    }

    [[nodiscard]] std::vector<double> ticks() const {
        std::vector<double> all;
        const double first = std::ceil(low / step - 1e-9);
        for (int i = 0; first + i <= high / step + 1e-9; ++i) all.push_back((first + i) * step + 0.0);
        return all;
    }

    [[nodiscard]] double share(double value) const { return std::clamp((value - low) / (high - low), 0.0, 1.0); }
};

/// Turns one chart into SVG elements. Its coordinates are pixels from the top left.
class ChartDrawing {
public:
    explicit ChartDrawing(const Chart& chart) : chart_(chart) {
        text(12, 22, shortened(without_folders(chart.title), 66), R"(font-size="14" font-weight="600" fill="#0f172a")");
        draw_legend();
        scale();
        draw_axes();
        for (const Chart::Trace& trace : chart.traces) {
            if (trace.style == Style::curve) draw_band(trace.samples, colour_of(trace.colour));
        }
        for (const Chart::Trace& trace : chart.traces) draw(trace);
        draw_marks();
        if (!chart.remark.empty()) text(12, bottom() + 58, shortened(chart.remark, 95), R"(font-size="11")");
    }

    [[nodiscard]] std::string svg(const std::string& description) const {
        const double height = bottom() + (chart_.remark.empty() ? 48 : 68);
        return fmt::format(
            R"(<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
            R"(font-family="system-ui,Helvetica,Arial,sans-serif" font-size="12" fill="#475569">{2}{3})"
            R"(<rect width="{0}" height="{1}" fill="white"/>{4}</svg>)"
            "\n",
            width, height, element("title", escaped(chart_.title)),
            description.empty() ? "" : element("desc", escaped(description)), body_);
    }

private:
    [[nodiscard]] double bottom() const { return top_ + plot_height; }
    [[nodiscard]] double x_at(double x) const { return std::lerp(left, right, x_.share(x)); }
    [[nodiscard]] double y_at(double y) const { return std::lerp(bottom(), top_, y_.share(y)); }
    [[nodiscard]] std::string at(double x, double y) const { return fmt::format("{:.1f},{:.1f}", x_at(x), y_at(y)); }

    void text(double x, double y, std::string_view words, std::string_view attributes = {}) {
        body_ += element(fmt::format(R"(text x="{:.1f}" y="{:.1f}" {})", x, y, attributes), escaped(words));
    }
    void path(const std::string& steps, std::string_view attributes) {
        if (!steps.empty()) body_ += fmt::format(R"(<path d="{}" {}/>)", steps, attributes) + "\n";
    }

    void draw_legend() {
        double x = width;
        for (const Chart::Trace& trace : chart_.traces) {
            if (trace.name.empty()) continue;
            const std::string name = shortened(without_folders(trace.name), 60);
            const double room = 38 + letter_width * static_cast<double>(name.size());
            if (x + room > width) {
                x = left;
                top_ += line_height;
            }
            path(fmt::format("M{:.1f},{}h16", x, top_ - 16),
                 fmt::format(R"(stroke="{}" {})", colour_of(trace.colour),
                             trace.style == Style::faint ? R"(opacity="0.5")" : R"(stroke-width="3")"));
            text(x + 21, top_ - 12, name);
            x += room;
        }
    }

    void scale() {
        for (const Chart::Trace& trace : chart_.traces) {
            for (const auto& [x, y] : trace.samples) {
                x_.include(x);
                y_.include(y.value);
                if (trace.style == Style::bars) y_.include(0);
                // A very wide interval counts only up to the size of its value, or it would flatten the other points.
                const double extent =
                    std::min(y.half_width.value_or(0), std::abs(y.value) + (y.value == 0 ? HUGE_VAL : 0));
                y_.include(y.value + extent);
                y_.include(y.never_seen ? y.value : y.value - extent);
            }
        }
        for (const Chart::Cross& cross : chart_.unstable) x_.include(cross.x);
        if (chart_.goal) y_.include(*chart_.goal);
        if (y_.low > 0 && y_.low < y_.high / 2) y_.low = 0;
        x_.choose_step(8);
        y_.choose_step(6);
        y_.low = std::floor(y_.low / y_.step + 1e-9) * y_.step;
        y_.high = std::ceil(y_.high / y_.step - 1e-9) * y_.step;
        const double margin =
            std::max(0.6 * chart_.bar_width,
                     (x_.high - x_.low) * (chart_.categories.size() < 5 && !chart_.categories.empty() ? 0.25 : 0.025));
        x_.low -= margin;
        x_.high += margin;
    }

    void draw_axes() {
        if (chart_.warmup > 0) {
            path(fmt::format("M{:.1f},{}H{:.1f}V{}H{:.1f}Z", x_at(0), top_, x_at(chart_.warmup), bottom(), x_at(0)),
                 R"(fill="#fef3c7")");
        }
        for (const double y : y_.ticks()) {
            path(fmt::format("M{},{:.1f}H{}", left, y_at(y), right),
                 y == 0 ? R"(stroke="#94a3b8")" : R"(stroke="#e2e8f0")");
            text(left - 6, y_at(y) + 4, fmt::format("{:.7g}", y), R"(text-anchor="end")");
        }
        const std::vector<double> ticks = x_.ticks();
        const auto letters =
            static_cast<std::size_t>((right - left) / letter_width) / std::max<std::size_t>(1, ticks.size());
        for (const double x : ticks) {
            const bool is_category = !chart_.categories.empty();
            if (is_category && (x < 0 || x >= static_cast<double>(chart_.categories.size()))) continue;
            path(fmt::format("M{:.1f},{}v5", x_at(x), bottom()), R"(stroke="#94a3b8")");
            text(x_at(x), bottom() + 18,
                 is_category ? shortened(without_folders(chart_.categories[static_cast<std::size_t>(x)]), letters - 1)
                             : fmt::format("{:.9g}", x),
                 R"(text-anchor="middle")");
        }
        text((left + right) / 2, bottom() + 38, shortened(chart_.x_title, 70), R"(text-anchor="middle")");
        text(-top_ - plot_height / 2, 16, shortened(chart_.y_title, 34),
             R"svg(text-anchor="middle" transform="rotate(-90)")svg");
    }

    /// Shades the confidence intervals, with one polygon for each unbroken stretch of samples.
    void draw_band(std::span<const Sample> samples, const char* colour) {
        std::string steps;
        const auto has_interval = [](const Sample& one) { return one.y.has_value() && one.y.half_width; };
        for (auto begin = samples.begin();
             (begin = std::find_if(begin, samples.end(), has_interval)) != samples.end();) {
            const auto end = std::find_if_not(begin, samples.end(), has_interval);
            for (auto one = begin; one != end; ++one) {
                steps += (one == begin ? "M" : "L") + at(one->x, one->y.value + *one->y.half_width);
            }
            for (auto one = end; one-- != begin;) steps += "L" + at(one->x, one->y.value - *one->y.half_width);
            steps += "Z";
            begin = end;
        }
        path(steps, fmt::format(R"(class="band" fill="{0}" stroke="{0}" opacity="0.22")", colour));
    }

    void draw_line(const Chart::Trace& trace, const char* colour) {
        std::string steps;
        bool continues_line = false;
        for (const auto& [x, y] : trace.samples) {
            if (y.has_value()) steps += (continues_line ? "L" : "M") + at(x, y.value);
            continues_line = y.has_value();
        }
        path(steps, fmt::format(R"(fill="none" stroke="{}" stroke-linejoin="round" {})", colour,
                                trace.style == Style::faint ? R"(opacity="0.4")" : R"(stroke-width="1.8")"));
    }

    void draw_dots(const Chart::Trace& trace, const char* colour) {
        const bool few = trace.samples.size() <= few_samples;
        std::string error_bars;
        std::string small_dots;
        for (const auto& [x, y] : trace.samples) {
            if (!y.has_value()) continue;
            if (trace.style == Style::dots && y.half_width > 0 && y_at(y.value) - y_at(y.value + *y.half_width) > 1) {
                error_bars += "M" + at(x, y.value - *y.half_width) + "L" + at(x, y.value + *y.half_width);
            }
            if (few) {
                body_ += element(
                    fmt::format(R"(circle cx="{:.1f}" cy="{:.1f}" r="3" fill="{}")", x_at(x), y_at(y.value), colour),
                    element("title", escaped(as_text(y))));
            } else if (trace.style == Style::dots) {
                small_dots += "M" + at(x, y.value) + "h0";
            }
        }
        path(error_bars, fmt::format(R"(class="band" stroke="{}" opacity="0.6")", colour));
        path(small_dots, fmt::format(R"(stroke="{}" stroke-width="3" stroke-linecap="round" opacity="0.5")", colour));
    }

    void draw_bars(const Chart::Trace& trace, const char* colour) {
        std::string steps;
        const double half = 0.45 * chart_.bar_width;
        for (const auto& [x, y] : trace.samples) {
            if (!y.has_value() || y.value == 0) continue;
            steps += "M" + at(x - half, 0) + "L" + at(x - half, y.value) + "L" + at(x + half, y.value) + "L" +
                     at(x + half, 0) + "Z";
        }
        path(steps, fmt::format(R"(class="bars" fill="{}")", colour));
    }

    void draw(const Chart::Trace& trace) {
        const char* const colour = colour_of(trace.colour);
        if (trace.style == Style::bars) return draw_bars(trace, colour);
        if (trace.style != Style::dots) draw_line(trace, colour);
        if (trace.style == Style::curve || trace.style == Style::dots) draw_dots(trace, colour);
    }

    void draw_marks() {
        if (chart_.warmup > 0) text(x_at(0) + 5, top_ + 14, "warm-up", R"(fill="#92400e")");
        if (chart_.goal) {
            path(fmt::format("M{},{:.1f}H{}", left, y_at(*chart_.goal), right),
                 R"(stroke="#b91c1c" stroke-dasharray="5 4")");
            text(left + 4, y_at(*chart_.goal) - 5, fmt::format("goal {:g}", *chart_.goal), R"(fill="#b91c1c")");
        }
        for (const auto& [x, colour] : chart_.unstable) {
            path(fmt::format("M{:.1f},{}m-4,-4l8,8m0,-8l-8,8", x_at(x), top_ + 2 * static_cast<double>(colour)),
                 fmt::format(R"(class="unstable" stroke="{}" stroke-width="2")", colour_of(colour)));
        }
    }

    const Chart& chart_;
    double top_ = 42;
    Axis x_;
    Axis y_;
    std::string body_;
};

}  // namespace

std::string as_svg(const Chart& chart, const std::string& description) { return ChartDrawing(chart).svg(description); }

}  // namespace pnsim::report
