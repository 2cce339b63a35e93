// The results that only some callers need: residuals for sweeps, and histograms for HTML reports.
#include <algorithm>
#include <cmath>

#include "pnsim/results/illustrations.hpp"
#include "results/greatest.hpp"
#include "results/key_figures.hpp"
#include "results/round_number.hpp"
#include "statistics/figures.hpp"

namespace pnsim::statistics {
namespace {

constexpr std::size_t max_residuals = 256;
constexpr std::size_t max_flows_shown = 2;
constexpr std::size_t max_queues_shown = 4;

template <class Size>
std::vector<std::size_t> greatest_above_zero(std::vector<std::size_t> indices, std::size_t most, const Size& size) {
    std::erase_if(indices, [&](std::size_t i) { return !(size(i) > 0); });
    return greatest(std::move(indices), most, size);
}

DurationHistogram bars_of(const std::string& name, bool of_a_flow, const Histogram& all,
                          const simulation::Timebase& timebase) {
    constexpr double max_bars = 50;
    constexpr double share_shown = 0.995;
    DurationHistogram found{.name = name, .of_a_flow = of_a_flow, .zero = all.count_up_to(0) / all.count()};
    const double reach = all.quantile(std::lerp(found.zero, 1.0, share_shown)).value / timebase.per_unit();
    found.width = round_number_from(reach / max_bars);
    double below = found.zero;
    for (int bar = 1; bar - 1 < reach / found.width * (1 - 1e-9); ++bar) {
        // The small factor keeps a fixed delay of 0.3 in the bar that ends at 3 * 0.1, despite rounding.
        const double share = all.count_up_to(bar * found.width * timebase.per_unit() * (1 + 1e-12)) / all.count();
        found.bars.push_back(share - std::exchange(below, share));
    }
    found.beyond = 1 - below;
    return found;
}

}  // namespace

std::vector<Residuals> Figures::residuals() const {
    std::vector<Residuals> all;
    const auto add = [&](FigureKind kind, const std::string& owner, const Figure& figure) {
        if (dataset_.records.size() < 2 || !figure.half_width || figure.influence.empty()) return;
        all.push_back(estimator_.residuals(figure_id(kind, owner), figure));
    };
    for (const net::Measure& one : net_.measures) add(FigureKind::measure, one.name, measure(one));
    for (FlowId f = 0; f < net_.flows.size() && all.size() < max_residuals; ++f) {
        add(FigureKind::arrival_rate, net_.flows[f].name, arrival_rate(f));
        add(FigureKind::loss, net_.flows[f].name, loss(f));
        add(FigureKind::population, net_.flows[f].name, population(f));
        add(FigureKind::sojourn, net_.flows[f].name, sojourn(f));
    }
    if (!net_.flows.empty()) return all;
    for (PlaceId p = 0; p < net_.shown_places() && all.size() < max_residuals; ++p) {
        add(FigureKind::tokens, net_.places[p].name, tokens(p));
    }
    for (TransitionId t = 0; t < net_.stations.size() && all.size() < max_residuals; ++t) {
        add(FigureKind::throughput, net_.transitions[t].name, rate(firings(t)));
    }
    return all;
}

std::vector<DurationHistogram> Figures::histograms(const Results& results) const {
    std::vector<DurationHistogram> all;
    const auto mean_wait = [&](std::size_t p) {
        const std::optional<Durations>& wait = results.places[p].wait;
        return wait && wait->spread ? wait->mean.value : 0;
    };
    // Where the only queue is the whole flow, the two histograms would be the same.
    const bool is_one_place = results.flows.size() == 1 && results.flows.front().places.size() == 1;
    for (const std::size_t p :
         greatest_above_zero(queues_of(results), is_one_place ? 0 : max_queues_shown, mean_wait)) {
        std::vector<SeriesId> series;
        for (const std::uint32_t outlet : outlets_[p]) series.push_back(tables_.outlets[outlet].series);
        std::erase(series, simulation::no_series);
        all.push_back(bars_of(results.places[p].name, false, estimator_.merged(series), tables_.timebase));
    }
    std::vector<std::size_t> flows;
    for (std::size_t f = 0; f < results.flows.size(); ++f) flows.push_back(f);
    const auto fullness = [&](std::size_t f) {
        return results.flows[f].sojourn.mean.value > 0 ? results.flows[f].population.value : 0;
    };
    for (const std::size_t f : greatest_above_zero(flows, max_flows_shown, fullness)) {
        const Histogram sojourns = estimator_.merged(sojourn_series(static_cast<FlowId>(f)));
        all.push_back(bars_of(results.flows[f].name, true, sojourns, tables_.timebase));
    }
    return all;
}

}  // namespace pnsim::statistics
