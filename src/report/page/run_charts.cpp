// Chooses the charts of one run: figures by interval, queue lengths over time, and distributions.
#include <fmt/format.h>

#include <algorithm>

#include "report/intervals.hpp"
#include "report/page/chart.hpp"

namespace pnsim::report {
namespace {

using Style = Chart::Style;

/// Marks the worst interval. Where it is not known which way is worse, it marks the highest and the lowest. An
/// extreme that most intervals could match is chance, and is marked only if the page names it as the worst.
void mark_extremes(Chart& chart, const Series::Column& column, bool is_named, const Results& results,
                   const Labels& labels) {
    const Better better = labels.figure(column).better;
    for (const bool highest : {true, false}) {
        const bool is_of_interest = better == Better::unknown ? highest || column.kind == FigureKind::measure
                                                              : highest == (better == Better::lower);
        const std::optional<Extreme> extreme = is_of_interest ? extreme_of(column.values, highest) : std::nullopt;
        if (!extreme || (!is_named && 2 * extreme->rivals > column.values.size())) continue;
        const Chart::Sample& sample = chart.traces.front().samples[extreme->row];
        const char* const which = highest ? "highest: " : "lowest: ";
        chart.marks.push_back(
            {sample.x, sample.y.value,
             (better == Better::unknown ? which : "worst: ") + labels.span(results.intervals[extreme->row])});
    }
}

void add_intervals(const Results& results, const Labels& labels, std::vector<Chart>& charts) {
    constexpr std::size_t most = 6;
    const std::vector<Series::Column> columns = figures_by_interval(results, labels);
    const std::optional<WorstInterval> worst = worst_interval(results, labels);
    for (const Series::Column& column : std::span(columns).first(std::min(most, columns.size()))) {
        const Labels::Figure figure = labels.figure(column);
        Chart chart{.title = figure.name + ", by interval",
                    .x_title = labels.time_title(),
                    .y_title = labels.with_unit(figure),
                    .traces = {Chart::Trace{}},
                    .goals = labels.bounds_on(column.heading),
                    .is_share = figure.quantity == Quantity::share,
                    .clock_seconds = labels.clock_seconds()};
        for (std::size_t i = 0; i < column.values.size(); ++i)
            chart.traces.front().samples.push_back(
                {(results.intervals[i].from + results.intervals[i].to) / 2, column.values[i]});
        mark_extremes(chart, column, worst && worst->figure.name == figure.name, results, labels);
        charts.push_back(std::move(chart));
    }
}

void add_timeline(const Timeline& timeline, const Labels& labels, std::vector<Chart>& charts) {
    const auto is_always_empty = [](const Timeline::Curve& curve) {
        return std::ranges::count(curve.mean, 0) == std::ssize(curve.mean);
    };
    if (std::ranges::all_of(timeline.curves, is_always_empty)) return;
    Chart chart{
        .title = "Queue length over time",
        .x_title = labels.time_title(),
        .y_title = "queue length (tokens)",
        .remark = fmt::format("Averaged over slices of {:.3g} {}.", timeline.slice, labels.unit(Quantity::time)),
        .warmup = timeline.warmup,
        .clock_seconds = labels.clock_seconds()};
    const auto add = [&](std::string name, Style style, std::size_t colour, const std::vector<double>& values) {
        Chart::Trace& trace = chart.traces.emplace_back(Chart::Trace{std::move(name), style, colour});
        for (std::size_t s = 0; s < values.size(); ++s) {
            trace.samples.push_back({(static_cast<double>(s) + 0.5) * timeline.slice, {values[s]}});
        }
    };
    for (std::size_t c = 0; c < timeline.curves.size(); ++c) {
        const auto& [name, first_run, mean] = timeline.curves[c];
        if (timeline.runs > 1 && c == 0) add(name + ", first run", Style::faint, c, first_run);
        add(timeline.runs > 1 ? name + ", mean of " + counted(timeline.runs, "run") : name, Style::line, c, mean);
    }
    charts.push_back(std::move(chart));
}

Chart histogram_chart(const DurationHistogram& histogram, const Results& results, const Labels& labels) {
    const bool only_waits = std::ranges::any_of(
        results.flows, [&](const FlowResults& flow) { return std::ranges::count(flow.queues, histogram.name) > 0; });
    const char* const stay = only_waits ? "Waiting time in " : "Time spent in ";
    Chart chart{.title = (histogram.of_a_flow ? "Sojourn time in " : stay) + histogram.name,
                .x_title = labels.with_unit("time", Quantity::time),
                .y_title = "% of customers",
                .traces = {{.style = Style::bars}},
                .bar_width = histogram.width};
    for (std::size_t b = 0; b < histogram.bars.size(); ++b) {
        chart.traces[0].samples.push_back(
            {(static_cast<double>(b) + 0.5) * histogram.width, {100 * histogram.bars[b]}});
    }
    if (histogram.zero > 0) chart.remark = fmt::format("{:.3g}% took no time, and have no bar. ", 100 * histogram.zero);
    if (histogram.beyond > 1e-12)
        chart.remark += fmt::format("{:.2g}% took longer than the last bar.", 100 * histogram.beyond);
    return chart;
}

/// Charts the distribution of the number of customers in the flow where it is widest, without its far tails. A net
/// without flows gets that of a place, unless the mean says all.
void add_population(const Results& results, std::vector<Chart>& charts) {
    constexpr double share_left_out = 0.001;
    constexpr std::size_t max_bars = 60;
    std::span<const double> shares;
    std::string name;
    const auto find_widest = [&](const auto& owners) {
        for (const auto& one : owners) {
            if (one.distribution.size() <= shares.size()) continue;
            shares = one.distribution;
            name = one.name;
        }
    };
    find_widest(results.flows);
    const bool is_of_a_flow = !shares.empty();
    if (!is_of_a_flow) find_widest(results.places);
    if (shares.size() < (is_of_a_flow ? 1 : 3)) return;
    for (double tail = 0; shares.size() > 1 && (tail += shares.back()) < share_left_out;)
        shares = shares.first(shares.size() - 1);
    std::size_t first = 0;
    for (double head = 0; first + 1 < shares.size() && (head += shares[first]) < share_left_out;) ++first;
    const std::size_t per_bar = (shares.size() - first - 1) / max_bars + 1;
    Chart chart{.title = "Number inside " + name,
                .x_title = is_of_a_flow ? "customers" : "tokens",
                .y_title = "% of the time",
                .traces = {{.style = Style::bars, .colour = 2}},
                .remark = per_bar > 1 ? fmt::format("Each bar is for {} numbers.", per_bar) : "",
                .bar_width = static_cast<double>(per_bar)};
    std::vector<Chart::Sample>& bars = chart.traces[0].samples;
    for (std::size_t n = first; n < shares.size(); ++n) {
        if ((n - first) % per_bar == 0) bars.push_back({static_cast<double>(n) + (chart.bar_width - 1) / 2, {0}});
        bars.back().y.value += 100 * shares[n];
    }
    charts.push_back(std::move(chart));
}

}  // namespace

std::vector<Chart> charts_of(const Results& results, const Illustrations& shown) {
    std::vector<Chart> charts;
    const Labels labels(results, shown);
    add_intervals(results, labels, charts);
    if (results.states) add_population(results, charts);
    const std::size_t exact = charts.size();
    add_timeline(shown.timeline, labels, charts);
    for (const DurationHistogram& histogram : shown.histograms)
        charts.push_back(histogram_chart(histogram, results, labels));
    for (std::size_t c = exact; results.states && c < charts.size(); ++c) charts[c].title += " (simulated)";
    if (!results.states) add_population(results, charts);
    std::erase_if(charts, [](const Chart& chart) { return chart.is_empty(); });
    return charts;
}

}  // namespace pnsim::report
