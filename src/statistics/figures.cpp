// Estimates single figures and the user's measures, and finds the relative precision that the stopping rule tests.
#include "statistics/figures.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "simulation/engine/customer_tables.hpp"
#include "statistics/sums.hpp"

namespace pnsim::statistics {
namespace {

using Kind = net::Statistic::Kind;

/// A mean marking below this, or a throughput below this share of the greatest, does not delay the stop.
constexpr double negligible = 0.01;

double relative_width(const Estimate& figure, double min_size = 0) {
    if (!figure.has_value() || !figure.half_width) return net::infinity;
    // A proportion of 1 is as precise as its rule-of-three bound, but an estimate of 0 is never precise.
    return *figure.half_width == 0 ? 0 : *figure.half_width / std::max(std::abs(figure.value), min_size);
}

/// Whether the formula is a comparison or a logical expression, whose value is 0 or 1.
bool is_condition(const net::Formula& formula) {
    if (formula.is_constant()) return false;
    const net::Op last = formula.code().back().op;
    return last == net::Op::logical_not || (last >= net::Op::less && last <= net::Op::logical_or);
}

}  // namespace

Figures::Figures(const EngineTables& tables, Dataset dataset)
    : tables_(tables),
      net_(*tables.net),
      dataset_(std::move(dataset)),
      tail_(unseen_tail(tables, dataset_.records, dataset_.ending)),
      estimator_(dataset_.records, dataset_.basis, tail_.time, dataset_.excursions, dataset_.controls.get()),
      subjects_(subjects_of(tables)),
      times_(estimator_.each([](const ReplicationData& r) { return r.accumulators.time; })),
      runs_(estimator_.each([](const ReplicationData& r) { return r.runs; })),
      outlets_(net_.places.size()),
      entrances_(net_.flows.size()),
      exits_(net_.flows.size()) {
    for (std::uint32_t i = 0; i < tables.outlets.size(); ++i) outlets_[tables.outlets[i].place].push_back(i);
    for (std::uint32_t i = 0; i < tables.entrances.size(); ++i) entrances_[tables.entrances[i].flow].push_back(i);
    for (std::uint32_t i = 0; i < tables.exits.size(); ++i) exits_[tables.exits[i].flow].push_back(i);
    quotients_ = find_quotients();
}

Figure Figures::time_average(const Sums& areas) const { return estimator_.ratio(areas, times_); }

Figure Figures::rate(const Sums& events) const {
    Figure figure = estimator_.frequency(events, times_);
    // A count that was the same in every finite run might still differ in a rare one.
    if (dataset_.ending == Ending::on_time && figure.value > 0 && figure.half_width <= 1e-12 * figure.value &&
        figure.half_width) {
        const double value = figure.value;
        figure = estimator_.unless_unseen(std::move(figure), true).times(sum(runs_) / sum(times_));
        figure.value = value;
    }
    return figure.times(tables_.timebase.per_unit());
}

Figure Figures::per_run(const Sums& sums) const {
    return dataset_.is_finite() && !dataset_.cut_short ? estimator_.ratio(sums, runs_) : Figure{};
}

/// The mean count per run. If all runs had the same count, a rare run might differ, so the rule of three applies.
Figure Figures::tally_per_run(const Sums& sums) const {
    Figure figure = per_run(sums);
    const bool unvaried = figure.half_width && *figure.half_width <= 1e-12 * figure.value;
    return estimator_.unless_unseen(std::move(figure), unvaried);
}

Figure Figures::in_time_unit(const Figure& ticks) const {
    Figure figure = ticks.times(1 / tables_.timebase.per_unit());
    // Dividing gives exactly 0.3 where multiplying by the reciprocal may not.
    figure.value = ticks.value / tables_.timebase.per_unit();
    return figure;
}

Figures::Reliability Figures::reliability_of(std::span<const PlaceId> places) const {
    Reliability reliability;
    double room = 0;
    double area = 0;
    for (const PlaceId place : places) {
        if (!dataset_.trends.places.empty())
            reliability.trend = std::max(reliability.trend, dataset_.trends.places[place]);
        if (tail_.queueing == 0) continue;
        const Tokens bound = net_.places[place].bound;
        room += static_cast<double>(bound);  // `unlimited` is large enough to act as infinity.
        for (const ReplicationData& record : dataset_.records) area += record.accumulators.places[place].area;
    }
    if (area > 0) reliability.tail = tail_.within(room, area / sum(times_));
    return reliability;
}

Figures::Reliability Figures::reliability_of_flow(FlowId flow) const {
    Reliability reliability = reliability_of(net_.flows[flow].places);
    if (!dataset_.trends.flows.empty()) reliability.trend = std::max(reliability.trend, dataset_.trends.flows[flow]);
    return reliability;
}

Figure Figures::given(Reliability reliability, Figure figure) {
    if (reliability.trend == Trend::growing) return {};
    if (reliability.trend == Trend::drifting) return {{.value = figure.value}};
    figure.widen(reliability.tail);
    return figure;
}

std::pair<TransitionId, double> Figures::heaviest_tail() const {
    double share = std::max(tail_.time, tail_.followed);
    for (PlaceId p = 0; tail_.queueing > 0 && p < net_.places.size(); ++p) {
        if (!net_.places[p].counter) share = std::max(share, reliability_of_place(p).tail);
    }
    return {tail_.culprit, share};
}

UnseenValues Figures::heaviest_tail_of_averages() const {
    UnseenValues worst;
    for (std::uint32_t i = 0; i < net_.statistics.size(); ++i) {
        const net::Statistic& statistic = net_.statistics[i];
        if (statistic.kind != Kind::average || is_condition(statistic.state)) continue;
        const double customers = sum(tally(tables_.customers->tally_of_statistic[i]));
        const UnseenValues own = unseen_values(tables_, dataset_.records, statistic.state, customers);
        if (own.share > worst.share) worst = own;
    }
    return worst;
}

Sums Figures::firings(TransitionId transition) const {
    return estimator_.each([&](const ReplicationData& r) { return r.accumulators.transitions[transition].firings; });
}

Sums Figures::tally(std::uint32_t index) const {
    return estimator_.each([&](const ReplicationData& r) { return r.accumulators.tallies[index]; });
}

/// An average over the customers that a transition takes, or the rate or the count of those who meet a condition.
Figure Figures::customer_statistic(std::uint32_t index) const {
    const net::Statistic& statistic = net_.statistics[index];
    const Sums customers = tally(tables_.customers->tally_of_statistic[index]);
    if (statistic.kind == Kind::rate) return rate(customers);
    if (statistic.kind == Kind::count) {
        const Figure figure = tally_per_run(customers);
        return figure.value == 0 ? estimator_.frequency(customers, runs_) : figure;
    }
    const Sums values = tally(tables_.customers->tally_of_statistic[index] + 1);
    statistic.state.require_subscripts_in_range(sum(values));
    if (!std::isfinite(sum(values))) return {};
    // What a customer carries may depend on its stay anywhere in the flow.
    Reliability reliability =
        reliability_of_flow(net_.outermost_flow(net_.transitions[statistic.transition].first_input));
    if (is_condition(statistic.state)) return given({reliability.trend}, estimator_.share(values, customers));
    reliability.tail = std::max(reliability.tail, tail_.followed);
    Figure mean = estimator_.ratio(values, customers);
    const UnseenValues rare = unseen_values(tables_, dataset_.records, statistic.state, sum(customers));
    if (rare.share > 1) return {{.value = mean.value}};
    if (mean.half_width) mean.add_slack(rare.bias);
    // If all customers so far had one value, a rare one may yet differ.
    const bool unseen = !statistic.state.is_constant() && mean.half_width == 0.0;
    return given(reliability, estimator_.unless_unseen(std::move(mean), unseen));
}

Figure Figures::count(TransitionId transition) const {
    const Figure figure =
        transition == dataset_.counted ? per_run(firings(transition)) : tally_per_run(firings(transition));
    return figure.value == 0 ? estimator_.frequency(firings(transition), runs_) : figure;
}

Figure Figures::tokens(PlaceId place) const {
    const bool entered = std::ranges::any_of(
        dataset_.records, [&](const ReplicationData& r) { return r.accumulators.places[place].added > 0; });
    if (net_.places[place].counter && entered && !dataset_.is_finite()) return {};
    Figure mean =
        time_average(estimator_.each([&](const ReplicationData& r) { return r.accumulators.places[place].area; }));
    const bool unseen = mean.value == 0 && !entered && net_.places[place].fed && net_.places[place].bound > 0;
    return given(reliability_of_place(place), estimator_.unless_unseen(std::move(mean), unseen));
}

Figure Figures::population(FlowId flow) const {
    const auto areas = estimator_.each([&](const ReplicationData& r) {
        const std::vector<double>& time_with = r.accumulators.flows[flow].time_with;
        double area = 0;
        for (std::size_t n = 1; n < time_with.size(); ++n) area += static_cast<double>(n) * time_with[n];
        return area;
    });
    return given(reliability_of_flow(flow), time_average(areas));
}

Figure Figures::mean_duration(std::span<const SeriesId> series, Reliability reliability) const {
    return given({reliability.trend, std::max(reliability.tail, tail_.followed)},
                 in_time_unit(estimator_.mean(series)));
}

Figure Figures::sojourn(FlowId flow) const { return mean_duration(sojourn_series(flow), reliability_of_flow(flow)); }

std::vector<Figure> Figures::sojourn_percentiles() const {
    std::vector<Figure> found;
    for (FlowId f = 0; f < net_.flows.size(); ++f) {
        const std::vector<SeriesId> series = sojourn_series(f);
        const Histogram all = estimator_.merged(series);
        for (const double percent : Durations::percents) found.push_back(estimator_.percentile(series, all, percent));
    }
    return found;
}

Sums Figures::offered(FlowId flow) const {
    return estimator_.each([&](const ReplicationData& r) {
        double count = 0;
        for (const std::uint32_t entrance : entrances_[flow]) count += r.accumulators.offered[entrance];
        return count;
    });
}

Figure Figures::arrival_rate(FlowId flow) const { return entrances_[flow].empty() ? exactly(0) : rate(offered(flow)); }

Figure Figures::loss(FlowId flow) const {
    if (!net_.flows[flow].may_lose) return exactly(0);
    return estimator_.share(estimator_.each([&](const ReplicationData& r) { return r.accumulators.flows[flow].lost; }),
                            offered(flow));
}

Figure Figures::end_time() const {
    return in_time_unit(per_run(estimator_.each([](const ReplicationData& r) { return r.end_time; })));
}

std::vector<SeriesId> Figures::sojourn_series(FlowId flow) const {
    std::vector<SeriesId> series;
    for (const std::uint32_t exit : exits_[flow]) series.push_back(tables_.exits[exit].series);
    return series;
}

Figure Figures::statistic(std::uint32_t index) const {
    if (!dataset_.split.has(index)) return plain_statistic(index);
    // Copies start from the steady state that the plain runs seem to be in, so they cannot end any doubt about that.
    const auto is_open = [](const Excursions& event) { return event.kind != Excursions::Kind::passing; };
    const auto is_unsettled = [](Trend trend) { return trend != Trend::settled; };
    const bool has_doubts = !dataset_.is_finite() && (std::ranges::any_of(dataset_.excursions, is_open) ||
                                                      std::ranges::any_of(dataset_.trends.places, is_unsettled));
    const Figure& split = dataset_.split.figure(index);
    return has_doubts && !plain_statistic(index).half_width ? Figure{{.value = split.value}} : split;
}

Figure Figures::plain_statistic(std::uint32_t index) const {
    const net::Statistic& statistic = net_.statistics[index];
    if (statistic.asks_about_customers() && statistic.place == net::none && statistic.flow == net::none)
        return customer_statistic(index);
    if (statistic.is_reported()) return reported_statistic(index);
    if (statistic.kind == Kind::rate) return rate(firings(statistic.transition));
    if (statistic.kind == Kind::count) return count(statistic.transition);
    return statistic.kind > Kind::count ? duration_statistic(index) : state_statistic(index);
}

Figure Figures::state_statistic(std::uint32_t index) const {
    const net::Formula& state = net_.statistics[index].state;
    const bool is_final = net_.statistics[index].kind == Kind::final;
    const std::uint32_t reward = tables_.reward_of_statistic[index];
    const Sums sums = estimator_.each([&](const ReplicationData& r) {
        return is_final ? r.final_rewards[reward] : r.accumulators.reward_areas[reward];
    });
    state.require_subscripts_in_range(sum(sums));
    Figure figure = is_final ? per_run(sums) : time_average(sums);
    if (!state.uses(net::Op::tokens) && !state.uses(net::Op::number)) return figure;
    std::vector<PlaceId> places;
    for (const net::Instruction& step : state.code()) {
        if (step.op == net::Op::number)
            std::ranges::copy(net_.customer_counts[step.index].places, std::back_inserter(places));
        if (step.op != net::Op::tokens) continue;
        if (net_.places[step.index].counter && !tokens(step.index).has_value()) return {};
        places.push_back(step.index);
    }
    Reliability reliability = reliability_of(places);
    if (is_condition(state)) reliability.tail = tail_.within(1, figure.value);
    // A condition that always held has the mean 1, but for the rounding of its integral.
    constexpr double rounding = 1e-14;
    const bool always_held =
        std::abs(figure.value - 1) < rounding && figure.half_width && *figure.half_width < rounding;
    if (always_held) figure.value = 1;
    const bool unseen = figure.value == 0 || always_held || (is_final && figure.half_width == 0.0);
    return given(reliability, estimator_.unless_unseen(std::move(figure), unseen));
}

Figure Figures::duration_statistic(std::uint32_t index) const {
    const net::Statistic& statistic = net_.statistics[index];
    const Subject& subject = subjects_[index];
    const Reliability reliability =
        statistic.flow == net::none ? reliability_of_place(statistic.place) : reliability_of_flow(statistic.flow);
    if (statistic.kind == Kind::wait) return mean_duration(subject.chosen, reliability);
    if (statistic.kind == Kind::percentile) {
        const Histogram all = estimator_.merged(subject.chosen);
        return given({reliability.trend}, in_time_unit(estimator_.percentile(subject.chosen, all, statistic.argument)));
    }
    // It is not known how many of the censored would have met the condition.
    if (statistic.where && estimator_.is_censored(subject.all)) return {};
    const double limit = limit_in_ticks(tables_, statistic);
    const auto in_time = estimator_.each([&](const ReplicationData& r) {
        double count = 0;
        for (const SeriesId series : subject.chosen) count += r.histograms[series].count_within(limit);
        return count;
    });
    return given({reliability.trend}, estimator_.share(in_time, estimator_.arrivals(subject.all)));
}

// The delta method, with derivatives taken as finite differences over each statistic's interval. Adding the influences
// record by record accounts for the covariance of the statistics.
Figure Figures::measure(const net::Measure& written) const {
    const net::Measure measure = dataset_.split.in_terms_of_complements(written);
    std::map<std::uint32_t, Figure> parts;
    for (const net::Instruction& step : measure.value.code()) {
        if (step.op == net::Op::statistic) parts[step.index] = statistic(step.index);
    }
    if (measure.value.code().size() == 1) return parts.begin()->second;
    std::vector<double> values(parts.empty() ? 0 : parts.rbegin()->first + 1);
    for (const auto& [index, part] : parts) values[index] = part.value;
    const auto value_with = [&](std::uint32_t moved, double by) {
        return measure.value.evaluate([&](net::Op, std::uint32_t i) { return values[i] + (i == moved ? by : 0); });
    };
    Figure whole{{.value = value_with(net::none, 0)}, std::vector<double>(dataset_.records.size())};
    if (!std::isfinite(whole.value)) return {};
    for (const auto& [index, part] : parts) {
        if (!part.half_width) return {{.value = whole.value}};
        const double width = *part.half_width;
        if (width == 0) continue;
        const double up = value_with(index, width) - whole.value;
        const double down = part.never_seen && part.value == 0 ? up : whole.value - value_with(index, -width);
        if (!std::isfinite(up + down)) return {{.value = whole.value}};
        const Figure effect = part.times((up + down) / (2 * width));
        add(whole.influence, effect.influence);
        whole.slack += effect.slack + std::abs(up - down) / 2;
    }
    whole.half_width = std::sqrt(dot(whole.influence, whole.influence)) + whole.slack;
    return whole;
}

/// Whether further simulation could give the measure a value.
bool Figures::can_be_known(const net::Measure& measure) const {
    return std::ranges::none_of(measure.value.code(), [&](const net::Instruction& step) {
        if (step.op != net::Op::statistic) return false;
        if (net_.statistics[step.index].is_reported()) {
            const bool is_unknown = quotients_[step.index].kind == metrics::Quotient::Kind::unknown;
            return is_unknown || (dataset_.is_finite() && !statistic(step.index).has_value());
        }
        if (dataset_.is_finite()) {
            return estimator_.is_censored(subjects_[step.index].all) && !statistic(step.index).has_value();
        }
        const Kind kind = net_.statistics[step.index].kind;
        return kind == Kind::final || kind == Kind::count || (kind == Kind::mean && !statistic(step.index).has_value());
    });
}

double Figures::imprecision(bool runs_finish, std::span<const PrecisionTarget> precision_targets) const {
    double worst = runs_finish ? relative_width(end_time()) : 0;
    for (const net::Measure& one : net_.measures) {
        const auto precision_target = std::ranges::find(precision_targets, one.name, &PrecisionTarget::measure);
        const double size = precision_target == precision_targets.end() ? 0 : precision_target->size;
        if (can_be_known(one)) worst = std::max(worst, relative_width(measure(one), size));
    }
    bool has_customers = false;
    for (FlowId f = 0; f < net_.flows.size(); ++f) {
        const Figure stay = sojourn(f);
        if (stay.has_value()) worst = std::max(worst, relative_width(stay));
        if (const Figure inside = population(f); inside.has_value()) worst = std::max(worst, relative_width(inside));
        has_customers = has_customers || stay.has_value();
    }
    if (has_customers) return worst;
    std::vector<Estimate> throughputs;
    double greatest = 0;
    for (TransitionId t = 0; t < net_.stations.size(); ++t) {
        throughputs.push_back(estimator_.ratio(firings(t), times_));
        greatest = std::max(greatest, throughputs.back().value);
    }
    for (const Estimate& throughput : throughputs) {
        if (throughput.value > negligible * greatest) worst = std::max(worst, relative_width(throughput));
    }
    for (PlaceId p = 0; p < net_.shown_places(); ++p) {
        if (const Figure mean = tokens(p); mean.value >= negligible) worst = std::max(worst, relative_width(mean));
    }
    return worst;
}

}  // namespace pnsim::statistics
