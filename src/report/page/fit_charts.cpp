// Draws observations with the laws that were fitted to them, and a log's schedule.
#include <fmt/format.h>

#include <algorithm>

#include "pnsim/model/expression.hpp"
#include "pnsim/report/fit.hpp"
#include "report/page/chart.hpp"

namespace pnsim {
namespace {

report::Chart histogram_chart(const DurationFit& fit, std::string title) {
    using report::Chart;
    constexpr std::size_t most_laws = 3;
    const ObservedHistogram& histogram = fit.histogram;
    const auto samples_of = [&](const std::vector<double>& bars) {
        std::vector<Chart::Sample> samples;
        for (std::size_t b = 0; b < bars.size(); ++b)
            samples.push_back({histogram.from + histogram.width * (static_cast<double>(b) + 0.5), {100 * bars[b]}});
        return samples;
    };
    Chart chart{
        .title = std::move(title),
        .x_title = (fit.name.empty() ? "value" : fit.name) + (fit.time_unit.empty() ? "" : " (" + fit.time_unit + ")"),
        .y_title = "% of the observations"};
    chart.bar_width = histogram.width;
    constexpr std::size_t pale_blue = 5;
    chart.traces.push_back({"observed", Chart::Style::bars, pale_blue, samples_of(histogram.bars)});
    constexpr std::array<std::size_t, most_laws> colours{1, 6, 2};
    for (std::size_t f = 0; f < std::min(most_laws, fit.fits.size()); ++f) {
        const FittedLaw& law = fit.fits[f];
        chart.traces.push_back({law.name + (law.adequate ? "" : " (does not fit)"),
                                f == 0 ? Chart::Style::line : Chart::Style::faint, colours.at(f),
                                samples_of(law.bars)});
    }
    chart.remark = fit.adequate ? fit.expression : "No distribution fits.";
    return chart;
}

report::Chart schedule_chart(const LogFit& fit) {
    const double hour = 3600 / seconds_in(fit.time_unit).value_or(1);
    report::Chart chart{.title = "Arrivals by the time of day",
                        .x_title = "time (hh:mm)",
                        .y_title = "arrivals an hour",
                        .clock_seconds = 3600};
    report::Chart::Trace& steps = chart.traces.emplace_back(report::Chart::Trace{.style = report::Chart::Style::line});
    for (std::size_t s = 0; s < fit.schedule.size(); ++s) {
        const Estimate rate{fit.schedule[s].rate * hour};
        steps.samples.push_back({fit.schedule[s].from / hour, rate});
        steps.samples.push_back({s + 1 < fit.schedule.size() ? fit.schedule[s + 1].from / hour : 24, rate});
    }
    return chart;
}

/// One picture with the charts below each other. Each is fitted into a frame of the same size.
std::string stacked_charts(const std::vector<report::Chart>& charts) {
    constexpr std::size_t frame_width = 600;
    constexpr std::size_t frame_height = 400;
    std::string body;
    for (std::size_t c = 0; c < charts.size(); ++c)
        body += fmt::format("<g transform=\"translate(0,{})\">{}</g>\n", c * frame_height, report::as_svg(charts[c]));
    return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}">)"
                       R"(<rect width="{0}" height="{1}" fill="white"/>{2}</svg>)"
                       "\n",
                       frame_width, charts.size() * frame_height, body);
}

}  // namespace

std::string as_svg(const DurationFit& fit) {
    return report::as_svg(histogram_chart(fit, "The observations and the best fits"));
}

std::string as_svg(const LogFit& fit) {
    std::vector<report::Chart> charts{
        histogram_chart(fit.service, "Service times"),
        histogram_chart(fit.arrivals,
                        fit.schedule.empty() ? "Gaps between arrivals" : "Gaps between arrivals, at the mean rate")};
    if (!fit.schedule.empty()) charts.push_back(schedule_chart(fit));
    return stacked_charts(charts);
}

}  // namespace pnsim
