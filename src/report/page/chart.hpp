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

    /// A mark at the top of the chart, for a point at which the net is unstable.
    struct Cross {
        double x = 0;
        std::size_t colour = 0;
    };

    static constexpr std::size_t colours = 8;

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
    std::optional<double> goal;
    std::vector<Cross> unstable;
};

/// Returns a self-contained svg element. `description` becomes its metadata, and is not drawn.
[[nodiscard]] std::string as_svg(const Chart& chart, const std::string& description = {});

// These two choose the charts that show a result. The most informative chart comes first in each list.
[[nodiscard]] std::vector<Chart> charts_of(const Results& results, const Illustrations& shown);
[[nodiscard]] std::vector<Chart> charts_of(const SweepResults& sweep);

}  // namespace pnsim::report
