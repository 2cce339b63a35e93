// Draws a chart as SVG: its scales, axes, legend and traces.
#include "report/page/chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <span>

#include "pnsim/report/report.hpp"
#include "report/labels.hpp"
#include "report/page/axis.hpp"
#include "report/page/markup.hpp"
#include "support/unicode.hpp"

namespace pnsim::report {
namespace {

using Sample = Chart::Sample;
using Style = Chart::Style;

// This is the colour-blind-safe palette of Okabe and Ito (2008), with a darker yellow.
constexpr std::array<const char*, Chart::colours> palette{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                                          "#e69f00", "#56b4e9", "#334155", "#8c7a00"};
constexpr double plot_height = 220;
/// The mean widths of a letter in the text and in the title, and that of a digit, in a wide font such as DejaVu Sans.
constexpr double letter_width = 6.8;
constexpr double title_letter_width = 8.6;
constexpr double digit_width = 7.7;
constexpr double line_height = 17;
/// The height of the strip for points that lie off the scale, and the gap that parts it from the plot.
constexpr double strip_height = 22;
constexpr double strip_gap = 10;
/// With more samples than this, a curve has no dots and a scatter plot has small ones.
constexpr std::size_t few_samples = 64;
/// A white edge keeps words legible where they cross a line.
constexpr std::string_view halo = R"(stroke="white" stroke-width="3" stroke-linejoin="round" paint-order="stroke")";

const char* colour_of(std::size_t index) { return palette.at(index % palette.size()); }

double letters_in(std::string_view text) { return static_cast<double>(display_width(text)); }

std::size_t letters_that_fit(double room, double width = letter_width) {
    return static_cast<std::size_t>(std::max(2.0, room / width));
}

/// Turns one chart into SVG elements, from the top down. Its coordinates are pixels from the top left.
class ChartDrawing {
public:
    ChartDrawing(const Chart& chart, double width) : chart_(chart), width_(width), right_(width - 20) {
        draw_lines(without_folders(chart.title), title_letter_width,
                   R"(font-size="14" font-weight="600" fill="#0f172a")");
        if (!chart.traces.empty()) draw_plot();
        draw_lines(key_to_marks() + chart.remark, letter_width, "");
    }

    [[nodiscard]] std::string svg(const std::string& description) const {
        return fmt::format(
            R"(<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
            R"(font-family="system-ui,Helvetica,Arial,sans-serif" font-size="12" fill="#475569">{2}{3})"
            R"(<rect width="{0}" height="{1}" fill="white"/>{4}</svg>)"
            "\n",
            width_, baseline_ + 10, element("title", escaped(chart_.title)),
            description.empty() ? "" : element("desc", escaped(description)), body_);
    }

private:
    [[nodiscard]] double bottom() const { return top_ + plot_height; }
    [[nodiscard]] double x_at(double x) const { return std::lerp(left_, right_, x_.share(x)); }
    [[nodiscard]] double y_at(double y) const { return std::lerp(bottom(), top_, y_.share(y)); }
    [[nodiscard]] std::string at(double x, double y) const { return fmt::format("{:.1f},{:.1f}", x_at(x), y_at(y)); }

    void text(double x, double y, std::string_view words, std::string_view attributes = {}) {
        body_ += element(fmt::format(R"(text x="{:.1f}" y="{:.1f}" {})", x, y, attributes), escaped(words));
    }
    void path(const std::string& steps, std::string_view attributes) {
        if (!steps.empty()) body_ += fmt::format(R"(<path d="{}" {}/>)", steps, attributes) + "\n";
    }
    /// Centres the words on x, or as near to it as the edges of the chart allow.
    void centred_text(double x, double y, const std::string& words, std::string_view attributes = {}) {
        const double half = std::min(width_, digit_width * letters_in(words) + 4) / 2;
        text(std::clamp(x, half, width_ - half), y, words, fmt::format(R"(text-anchor="middle" {})", attributes));
    }

    void draw_lines(const std::string& words, double width_of_a_letter, std::string_view attributes) {
        constexpr std::size_t max_lines = 5;
        for (const std::string& line : in_lines(words, letters_that_fit(width_ - 24, width_of_a_letter), max_lines))
            text(12, baseline_ += line_height, line, attributes);
    }

    void draw_plot() {
        scale();
        draw_legend();
        const double strip = chart_.off_scale.empty() ? 0 : strip_height + strip_gap;
        top_ = baseline_ + 18 + (chart_.higher_is_better ? 0 : strip);
        draw_y_axis();
        draw_x_axis(bottom() + (chart_.higher_is_better ? strip : 0));
        for (const Chart::Trace& trace : chart_.traces) {
            if (trace.style == Style::curve) draw_band(trace.samples, colour_of(trace.colour));
        }
        for (const Chart::Trace& trace : chart_.traces) draw(trace);
        draw_marks();
        draw_off_scale(chart_.higher_is_better ? bottom() + strip_gap : top_ - strip);
    }

    void draw_legend() {
        double x = width_;
        for (const Chart::Trace& trace : chart_.traces) {
            if (trace.name.empty()) continue;
            const std::string name = shortened(without_folders(trace.name), letters_that_fit(width_ - 50));
            const double room = 38 + letter_width * letters_in(name);
            if (x + room > width_) {
                x = 12;
                baseline_ += line_height;
            }
            path(fmt::format("M{:.1f},{}h16", x, baseline_ - 4),
                 fmt::format(R"(stroke="{}" {})", colour_of(trace.colour),
                             trace.style == Style::faint ? R"(opacity="0.5")" : R"(stroke-width="3")"));
            text(x + 21, baseline_, name);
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
                y_.include(chart_.is_share ? std::min(1.0, y.value + extent) : y.value + extent);
                if (!y.never_seen) y_.include(chart_.is_share ? std::max(0.0, y.value - extent) : y.value - extent);
            }
        }
        for (const Chart::OffScale& point : chart_.off_scale) x_.include(point.x);
        for (const double goal : chart_.goals) y_.include(goal);
        if (y_.low > 0 && y_.low < y_.high / 2) y_.low = 0;
        y_.choose_step(6);
        y_.low = std::floor(y_.low / y_.step + 1e-9) * y_.step;
        y_.high = std::ceil(y_.high / y_.step - 1e-9) * y_.step;
        for (const double y : y_.ticks()) left_ = std::max(left_, 30 + digit_width * letters_in(y_label(y)));
        scale_x();
    }

    /// Takes as many ticks as leave room for their labels.
    void scale_x() {
        constexpr std::size_t most_ticks = 8;
        constexpr double longest_label = 12;
        const std::size_t categories = chart_.categories.size();
        const double margin_share = categories > 0 && categories < 5 ? 0.25 : 0.025;
        const Axis data = x_;
        for (std::size_t steps = most_ticks; steps >= 2; --steps) {
            x_ = data;
            if (chart_.clock_seconds > 0) {
                x_.choose_clock_step(static_cast<double>(steps), chart_.clock_seconds);
            } else {
                x_.choose_step(static_cast<double>(steps));
            }
            const double margin = std::max(0.6 * chart_.bar_width, (x_.high - x_.low) * margin_share);
            x_.low -= margin;
            x_.high += margin;
            double letters = 0;
            for (const double x : x_.ticks()) letters = std::max(letters, letters_in(x_label(x)));
            // A few categories are all named, even if their names have to be cut.
            if (categories > 0 && categories <= most_ticks) return;
            if (categories > 0) letters = std::min(letters, longest_label);
            if (digit_width * letters + 8 <= room_for_a_tick()) return;
        }
    }

    [[nodiscard]] double room_for_a_tick() const { return (right_ - left_) * x_.step / (x_.high - x_.low); }
    [[nodiscard]] static std::string y_label(double y) { return fmt::format("{:.7g}", y); }

    [[nodiscard]] std::string x_label(double x) const {
        constexpr double day = 86'400;
        if (!chart_.categories.empty()) {
            const bool is_one = x >= 0 && x < static_cast<double>(chart_.categories.size());
            return is_one ? without_folders(chart_.categories[static_cast<std::size_t>(x)]) : "";
        }
        if (chart_.clock_seconds == 0) return fmt::format("{:.9g}", x);
        if (x < 0) return "";
        const double seconds = std::round(x * chart_.clock_seconds);
        // Over several days, each midnight is named by the day that it begins.
        if (x_.high * chart_.clock_seconds < 1.1 * day) return clock_text(seconds, false);
        return std::fmod(seconds, day) == 0 ? fmt::format("day {:.0f}", seconds / day + 1)
                                            : clock_text(std::fmod(seconds, day), false);
    }

    void draw_y_axis() {
        if (chart_.warmup > 0) {
            path(fmt::format("M{:.1f},{}H{:.1f}V{}H{:.1f}Z", x_at(0), top_, x_at(chart_.warmup), bottom(), x_at(0)),
                 R"(fill="#fef3c7")");
        }
        for (const double y : y_.ticks()) {
            path(fmt::format("M{:.1f},{:.1f}H{}", left_, y_at(y), right_),
                 y == 0 ? R"(stroke="#94a3b8")" : R"(stroke="#e2e8f0")");
            text(left_ - 6, y_at(y) + 4, y_label(y), R"(text-anchor="end")");
        }
        text(-top_ - plot_height / 2, 16, shortened(chart_.y_title, letters_that_fit(plot_height + 30)),
             R"svg(text-anchor="middle" transform="rotate(-90)")svg");
    }

    void draw_x_axis(double level) {
        for (const double x : x_.ticks()) {
            const std::string label = x_label(x);
            if (label.empty()) continue;
            path(fmt::format("M{:.1f},{}v5", x_at(x), level), R"(stroke="#94a3b8")");
            centred_text(x_at(x), level + 18,
                         chart_.categories.empty() ? label : shortened(label, letters_that_fit(room_for_a_tick() - 4)));
        }
        centred_text((left_ + right_) / 2, level + 37, shortened(chart_.x_title, letters_that_fit(right_ - left_)));
        baseline_ = level + 39;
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
        for (const double goal : chart_.goals) {
            path(fmt::format("M{:.1f},{:.1f}H{}", left_, y_at(goal), right_),
                 R"(class="goal" stroke="#b91c1c" stroke-dasharray="5 4")");
            text(left_ + 4, y_at(goal) - 5, fmt::format("goal {:g}", goal), fmt::format(R"(fill="#b91c1c" {})", halo));
        }
        for (const auto& [x, y, words] : chart_.marks) {
            body_ +=
                fmt::format(R"(<circle class="mark" cx="{:.1f}" cy="{:.1f}" r="7" fill="none" stroke="#0f172a" {}/>)",
                            x_at(x), y_at(y), words.empty() ? R"(stroke-dasharray="2 2")" : R"(stroke-width="2")");
            if (!words.empty()) draw_words_of_mark(x_at(x), y_at(y), words);
        }
    }

    /// The words go on the side that faces away from the other points, or beside the ring if that side has no room.
    void draw_words_of_mark(double x, double y, const std::string& words) {
        const std::string label = shortened(words, letters_that_fit(right_ - left_, digit_width));
        const double half = digit_width * letters_in(label) / 2;
        double baseline = y > top_ + plot_height / 2 ? y + 21 : y - 12;
        if (baseline > bottom() - 2 || baseline < top_ - 4) {
            x += (x > (left_ + right_) / 2 ? -1 : 1) * (half + 12);
            baseline = y + 4;
        }
        centred_text(std::max(x, left_ + half), baseline, label,
                     fmt::format(R"(fill="#0f172a" font-weight="600" {})", halo));
    }

    /// Draws the strip that begins at the height `upper`. Points with the same x stand side by side in it.
    void draw_off_scale(double upper) {
        if (chart_.off_scale.empty()) return;
        path(fmt::format("M{:.1f},{}H{}v{}H{:.1f}Z", left_, upper, right_, strip_height, left_),
             R"(class="strip" fill="#fee2e2")");
        text(left_ - 2, upper + 15, "off scale", R"(text-anchor="end" fill="#991b1b")");
        std::map<double, std::map<std::size_t, bool>> columns;
        for (const auto& [x, colour, is_unstable] : chart_.off_scale) columns[x][colour] |= is_unstable;
        for (const auto& [x, points] : columns) {
            const double half = 5 * static_cast<double>(points.size() - 1);
            double across = std::clamp(x_at(x), left_ + half + 6, right_ - half) - half;
            for (const auto& [colour, is_unstable] : points) {
                path(fmt::format("M{:.1f},{}{}", across, upper + strip_height / 2,
                                 is_unstable ? "m-4,-4l8,8m0,-8l-8,8" : "m0,-5l5,5l-5,5l-5,-5z"),
                     fmt::format(R"(class="{}" fill="none" stroke="{}" stroke-width="2")",
                                 is_unstable ? "unstable" : "unsettled", colour_of(colour)));
                across += 10;
            }
        }
    }

    [[nodiscard]] std::string key_to_marks() const {
        const auto has = [&](bool is_unstable) {
            return std::ranges::count(chart_.off_scale, is_unstable, &Chart::OffScale::is_unstable) > 0;
        };
        return std::string(has(true) ? "× is unstable: a queue grows without bound. " : "") +
               (has(false) ? "◇ had not settled. " : "");
    }

    const Chart& chart_;
    double width_;
    double left_ = 60;
    double right_;
    double top_ = 0;
    double baseline_ = 5;  ///< of the lowest line of text so far
    Axis x_;
    Axis y_;
    std::string body_;
};

}  // namespace

bool Chart::is_empty() const {
    return std::ranges::none_of(traces, [](const Trace& trace) {
        return std::ranges::any_of(trace.samples, [&](const Sample& one) {
            return one.y.has_value() && (trace.style != Style::bars || one.y.value != 0);
        });
    });
}

std::string as_svg(const Chart& chart, const std::string& description, ChartWidth width) {
    return ChartDrawing(chart, static_cast<double>(width)).svg(description);
}

}  // namespace pnsim::report
