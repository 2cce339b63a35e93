// Describes a chart as plain data, and draws it as SVG.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pnsim/results/illustrations.hpp"
#include "pnsim/results/sweep.hpp"

namespace pnsim::report {

/// What a chart shows, in the units of its axes.
struct Chart {
    /// One data point. An estimate without a value leaves a gap in a line.
    struct Sample {
        double x = 0;
        Estimate y;
    };
    /// How a trace is drawn.
    enum class Style : std::uint8_t {
        curve,  ///< Dots, a line between them, and a band for the intervals
        dots,   ///< Dots, each with an error bar
        line,   ///< A line without dots
        faint,  ///< A thin, pale line
        bars,   ///< Bars of `bar_width`, each centred on its x
    };
    /// One series of data points.
    struct Trace {
        std::string name;  ///< The legend shows it, unless it is empty.
        Style style = Style::curve;
        std::size_t colour = 0;
        std::vector<Sample> samples;
    };
    /// A point that has no place on the scale, because the net is unstable there or the figure has not settled.
    struct OffScale {
        double x = 0;
        std::size_t colour = 0;
        bool is_unstable = true;
    };
    /// A ring around a data point, with a few words such as "worst".
    struct Mark {
        double x = 0;
        double y = 0;
        std::string words;
    };

    static constexpr std::size_t colours = 8;

    /// Whether it would show no data: no trace has a value, or there are only bars of height 0.
    [[nodiscard]] bool is_empty() const;

    std::string title;
    std::string x_title;
    std::string y_title;
    std::vector<Trace> traces;
    std::string remark;
    /// If there are categories, x is an index into them.
    std::vector<std::string> categories;
    double bar_width = 0;
    /// The chart is shaded from x = 0 up to this time.
    double warmup = 0;
    std::vector<double> goals;
    std::vector<OffScale> off_scale;
    /// Points off the scale are drawn on its bad side: below it if this is set, and else above.
    bool higher_is_better = false;
    std::vector<Mark> marks;
    /// The values lie from 0 to 1, so the scale need not hold a confidence interval that reaches further.
    bool is_share = false;
    /// If it is not 0, x is a moment in units of this many seconds, and the axis shows clock times.
    double clock_seconds = 0;
};

/// The width of a chart in pixels. The narrow one keeps its text legible on a phone, and in a column on paper.
enum class ChartWidth : std::uint16_t { wide = 560, narrow = 340 };

/// Returns a self-contained svg element. `description` becomes its metadata, and is not drawn.
[[nodiscard]] std::string as_svg(const Chart& chart, const std::string& description = {},
                                 ChartWidth width = ChartWidth::wide);

// These two choose the charts that show a result. The most informative chart comes first, and none is empty.
[[nodiscard]] std::vector<Chart> charts_of(const Results& results, const Illustrations& shown);
[[nodiscard]] std::vector<Chart> charts_of(const SweepResults& sweep, const Illustrations& shown);

}  // namespace pnsim::report
