#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "pnsim/results/results.hpp"

namespace pnsim::report {

struct Chart {
    struct Sample {
        double x = 0;
        Estimate y;  ///< without a value it leaves a gap
    };
    enum class Style : std::uint8_t {
        curve,  ///< dots, a line between them, and a band for the intervals
        dots,   ///< with a whisker for each interval
        line,   ///< alone
        faint,  ///< a thin one
        bars,   ///< `bar_width` wide, each centred on its x
    };
    struct Trace {
        std::string name;  ///< for the legend; may be empty
        Style style = Style::curve;
        std::size_t colour = 0;
        std::vector<Sample> samples;
    };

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
    std::vector<std::string> categories;  ///< if x counts these from 0
    double bar_width = 0;
    double warmup = 0;  ///< shaded from x = 0 to here
    std::optional<double> goal;
    std::vector<Cross> unstable;  ///< marked at the top
};

/// An svg element that stands alone. `description` is not drawn.
[[nodiscard]] std::string as_svg(const Chart& chart, const std::string& description = {});

}  // namespace pnsim::report
