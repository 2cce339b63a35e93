// Supplies the estimates from which metrics::derive builds the report of a simulation.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "metrics/classes.hpp"
#include "metrics/derive.hpp"
#include "net/semantics/attributes.hpp"
#include "net/semantics/firing_rule.hpp"
#include "simulation/engine/customer_tables.hpp"
#include "statistics/figures.hpp"
#include "statistics/sums.hpp"

namespace pnsim::statistics {

using metrics::Sum;
using metrics::Topic;
using metrics::Total;
using metrics::Way;

// Answers each query of metrics::Measurements with an estimate from the replications.
class Figures::Measured final : public metrics::Measurements, public metrics::ClassMeasurements {
public:
    explicit Measured(const Figures& figures)
        : figures_(figures), tables_(figures.tables_), net_(figures.net_), estimator_(figures.estimator_) {}

    [[nodiscard]] bool is_finite() const override { return figures_.dataset_.is_finite(); }

    [[nodiscard]] bool exceeds(const Sum& one, const Sum& other) const override {
        return sum(by_record(one)) > (1 + 1e-9) * sum(by_record(other));
    }

    [[nodiscard]] Estimate ratio(const Sum& integral, const Sum& other, Topic topic) const override {
        return ratio_of(integral, other, topic);
    }

    [[nodiscard]] Estimate rate(const Sum& count) const override { return figures_.rate(by_record(count)); }

    [[nodiscard]] std::vector<Estimate> shares(std::span<const Sum> parts, const Sum& whole) const override {
        const std::vector<SeriesId> ways = series_of(whole);
        const auto count = [&](const Sum& one) {
            return ways.empty() ? by_record(one) : estimator_.counts(series_of(one));
        };
        Sums all = count(whole);
        // The shares add up to 1 only if control variates correct all of them or none.
        const auto stays_plain = [&](const Sum& part) {
            const Figure share = estimator_.ratio(count(part), all);
            return share.value > 0 && !share.is_controlled;
        };
        if (!all.by_batch.empty() && std::ranges::any_of(parts, stays_plain)) all.by_batch.clear();
        const double undecided = estimator_.censored_share(ways);
        std::vector<Estimate> found;
        found.reserve(parts.size());
        for (const Sum& part : parts) found.push_back(estimator_.share_of_way(count(part), all, undecided));
        return found;
    }

    [[nodiscard]] Estimate time_per_customer(const Sum& integral, FlowId flow) const override {
        return by_littles_law(by_record(integral), flow, flow, figures_.sojourn_series(flow));
    }

    [[nodiscard]] Estimate mean_tokens(PlaceId place) const override { return figures_.tokens(place); }

    [[nodiscard]] std::int64_t max_tokens(PlaceId place) const override {
        Tokens most = 0;
        for (const ReplicationData& record : estimator_.records())
            most = std::max(most, record.accumulators.places[place].max);
        return most;
    }

    [[nodiscard]] std::vector<double> token_distribution(PlaceId place) const override {
        const Sums areas = by_record(Sum(Total::tokens, place));
        const double plain = sum(areas) / sum(figures_.times_);
        const Figure corrected = figures_.dataset_.controls ? figures_.time_average(areas) : Figure{};
        const double mean = corrected.is_controlled ? corrected.value : plain;
        if (max_tokens(place) <= 1) return {std::max(0.0, 1 - mean), mean};
        // The customers of a flow are counted at every change, which is better than a sample.
        const FlowId flow = net_.flow_of(place);
        if (flow != net::none && net_.flows[flow].places.size() == 1 &&
            net_.flows[net_.flows[flow].outermost].regrouped_by == net::none) {
            if (std::vector<double> shares = distribution(flow); !shares.empty()) return shares;
        }
        std::vector<double> shares = sampled_distribution(place, plain);
        if (corrected.is_controlled) tilt_to_mean(shares, mean);
        return shares;
    }

    [[nodiscard]] Durations waits(PlaceId place, std::span<const Way> ways_out) const override {
        const Reliability reliability = figures_.reliability_of_place(place);
        std::vector<SeriesId> series;
        for (const Way way : ways_out) series.push_back(tables_.outlets[figures_.outlets_[place][way]].series);
        if (series.front() != simulation::no_series) return durations(series, reliability);
        // The tokens were not followed, and Little's law gives only the mean over all ways out.
        if (ways_out.size() < figures_.outlets_[place].size()) return {};
        Sums removed;
        for (const Way way : ways_out) add(removed, by_record(Sum(Total::removed, place, way)));
        // Little's law also counts the time of tokens that never left, so in finite runs hardly any may remain.
        const double stayed = sum(estimator_.each([&](const ReplicationData& r) { return r.final_tokens[place]; }));
        if (stayed > 1e-3 * sum(removed)) return {};
        const Figure ticks = estimator_.ratio(by_record(Sum(Total::tokens, place)), removed);
        return {.mean = given(reliability, figures_.in_time_unit(ticks))};
    }

    [[nodiscard]] Estimate population(FlowId flow) const override { return figures_.population(flow); }

    [[nodiscard]] std::vector<double> distribution(FlowId flow) const override {
        std::vector<double> shares;
        const double time = sum(figures_.times_);
        for (const ReplicationData& record : estimator_.records())
            add(shares, record.accumulators.flows[flow].time_with, 1 / time);
        while (!shares.empty() && shares.back() == 0) shares.pop_back();
        if (const Figure mean = figures_.dataset_.controls ? figures_.population(flow) : Figure{}; mean.is_controlled) {
            const std::size_t seen = shares.size();
            shares = figures_.dataset_.controls->distribution(estimator_.records(), flow);
            shares.resize(seen);
            tilt_to_mean(shares, mean.value);
        }
        return shares;
    }

    [[nodiscard]] Estimate loss(FlowId flow) const override { return figures_.loss(flow); }

    [[nodiscard]] Durations sojourns(FlowId flow, std::span<const Way> exits) const override {
        std::vector<SeriesId> series;
        for (const Way exit : exits) series.push_back(tables_.exits[figures_.exits_[flow][exit]].series);
        return durations(series, figures_.reliability_of_flow(flow));
    }

    [[nodiscard]] Durations sojourns_from(FlowId flow, Way entrance) const override {
        const SeriesId series = tables_.entrances[figures_.entrances_[flow][entrance]].series;
        return durations({&series, 1}, figures_.reliability_of_flow(flow));
    }

    [[nodiscard]] std::uint64_t firings_seen(TransitionId transition) const override {
        return static_cast<std::uint64_t>(sum(figures_.firings(transition)));
    }

    [[nodiscard]] Estimate measure(std::size_t index) const override { return figures_.measure(net_.measures[index]); }

    [[nodiscard]] Estimate end_time() const override { return figures_.end_time(); }

    [[nodiscard]] std::optional<Durations> end_time_distribution() const override {
        Durations found{.mean = end_time()};
        add_spread(found, {&tables_.series, 1}, {});
        return found;
    }

    [[nodiscard]] Estimate final_tokens(PlaceId place) const override {
        const auto finals = estimator_.each([&](const ReplicationData& r) { return r.final_tokens[place]; });
        const bool may_change = net_.places[place].fed || !figures_.outlets_[place].empty();
        return may_change ? figures_.tally_per_run(finals) : figures_.per_run(finals);
    }

    [[nodiscard]] Estimate final_population(FlowId flow) const override {
        return figures_.tally_per_run(
            estimator_.each([&](const ReplicationData& r) { return r.final_populations[flow]; }));
    }

    [[nodiscard]] Estimate firings_per_run(TransitionId transition) const override {
        return figures_.count(transition);
    }

    [[nodiscard]] Estimate class_tokens(PlaceId place, metrics::ClassId of) const override {
        const Sums areas = figures_.tally(tables_.customers->places[place].tally + of);
        return given(figures_.reliability_of_place(place), bounded_if_zero(figures_.time_average(areas)));
    }

    [[nodiscard]] Durations class_waits(PlaceId place, metrics::ClassId of) const override {
        const SeriesId series = tables_.customers->places[place].waits + of;
        return durations({&series, 1}, figures_.reliability_of_place(place));
    }

    [[nodiscard]] Estimate class_arrival_rate(FlowId flow, metrics::ClassId of) const override {
        if (figures_.entrances_[flow].empty()) return exactly(0);
        return figures_.rate(figures_.tally(tables_.customers->flows[flow].offered + of));
    }

    [[nodiscard]] Estimate class_loss(FlowId flow, metrics::ClassId of) const override {
        if (!net_.flows[flow].may_lose) return exactly(0);
        const simulation::FlowOfCustomers& own = tables_.customers->flows[flow];
        const Sums lost = figures_.tally(own.lost + of);
        if (!net::class_may_change_in(net_, flow)) return estimator_.share(lost, figures_.tally(own.offered + of));
        // A customer may be lost in another class than it came in, so the share is of all who end in this one.
        const SeriesId series = own.sojourns + of;
        Sums ended = estimator_.counts({&series, 1});
        add(ended, lost);
        return estimator_.share(lost, ended);
    }

    [[nodiscard]] Estimate class_population(FlowId flow, metrics::ClassId of) const override {
        const Sums areas = figures_.tally(tables_.customers->flows[flow].population + of);
        return given(figures_.reliability_of_flow(flow), bounded_if_zero(figures_.time_average(areas)));
    }

    [[nodiscard]] Durations class_sojourns(FlowId flow, metrics::ClassId of) const override {
        const SeriesId series = tables_.customers->flows[flow].sojourns + of;
        return durations({&series, 1}, figures_.reliability_of_flow(flow));
    }

    [[nodiscard]] Estimate class_waiting_time(FlowId flow, const net::Waiting& waiting,
                                              metrics::ClassId of) const override {
        if (waiting.places.empty()) return exactly(0);
        const simulation::CustomerTables& customers = *tables_.customers;
        const Sums areas = estimator_.each([&](const ReplicationData& r) {
            double inside = 0;
            double served = 0;
            for (const PlaceId place : waiting.places)
                inside += r.accumulators.tallies[customers.places[place].tally + of];
            for (const TransitionId t : waiting.servers)
                served += r.accumulators.tallies[customers.transitions[tables_.slots[t]].clocks + of];
            return inside > (1 + 1e-9) * served ? inside - served : 0;
        });
        return by_littles_law(areas, flow, waiting_index(net_, flow, of), {customers.flows[flow].sojourns + of});
    }

    /// The same as metrics::estimate_of, with the influence of each replication.
    [[nodiscard]] Figure figure_of(const metrics::Quotient& quotient) const {
        using How = metrics::Quotient::Kind;
        const FlowId flow = quotient.topic.index;
        switch (quotient.kind) {
            case How::zero: return exactly(0);
            case How::ratio: return ratio_of(quotient.numerator, quotient.denominator, quotient.topic);
            case How::rate: return figures_.rate(by_record(quotient.numerator));
            case How::time_per_customer:
                return by_littles_law(by_record(quotient.numerator), flow, flow, figures_.sojourn_series(flow));
            case How::loss: return figures_.loss(flow);
            case How::unknown: break;
        }
        return {};
    }

private:
    [[nodiscard]] Figure ratio_of(const Sum& integral, const Sum& other, Topic topic) const {
        constexpr double rounding = 1e-14;
        Figure figure = estimator_.ratio(by_record(integral), by_record(other));
        const bool never_varied = figure.half_width && *figure.half_width <= rounding * figure.value;
        const bool unseen = figure.value == 0 || (never_varied && may_be_idle(topic));
        return given(reliability_of_topic(topic), estimator_.unless_unseen(std::move(figure), unseen));
    }

    /// Whether the topic is a transition that could stop in some marking, even if it was busy throughout the runs. One
    /// whose queue grows without end is busy for good.
    [[nodiscard]] bool may_be_idle(Topic topic) const {
        if (topic.kind != Topic::Kind::clocks && topic.kind != Topic::Kind::load) return false;
        const net::Transition& timer = net_.transitions[topic.index];
        const auto has_endless_work = [&](const net::ArcEffect& effect) {
            return effect.may_remove() && figures_.reliability_of_place(effect.place).trend == Trend::growing;
        };
        const bool has_conditions = !timer.tests.empty() || !timer.variable_tests.empty() ||
                                    !timer.guard.is_constant() || can_be_blocked(net_, timer);
        return has_conditions && std::ranges::none_of(timer.effects, has_endless_work);
    }

    /// It is empty if the sample is small, or if it would be the one inexact figure of a run without chance.
    [[nodiscard]] std::vector<double> sampled_distribution(PlaceId place, double mean) const {
        constexpr double enough_looks = 200;
        std::vector<double> shares;
        double looks = 0;
        for (const ReplicationData& record : estimator_.records()) {
            const simulation::Accumulators::Markings& seen = record.accumulators.markings;
            if (place < seen.time_with.size()) add(shares, seen.time_with[place]);
            looks += seen.looks;
        }
        const double time = std::accumulate(shares.begin(), shares.end(), 0.0);
        double sample_mean = 0;
        for (std::size_t n = 0; n < shares.size(); ++n) sample_mean += static_cast<double>(n) * (shares[n] /= time);
        const bool is_exact =
            std::abs(time - sum(figures_.times_)) <= 1e-9 * time && std::abs(sample_mean - mean) <= 1e-9 * mean;
        if (!is_exact && (figures_.dataset_.basis.exact || looks < enough_looks)) shares.clear();
        return shares;
    }

    /// `edges` is the index into ReplicationData::extra_waiting.
    [[nodiscard]] Figure by_littles_law(Sums areas, FlowId flow, std::size_t edges,
                                        const std::vector<SeriesId>& sojourns) const {
        add(areas, estimator_.each([&](const ReplicationData& r) { return r.extra_waiting[edges]; }));
        const Sums departures = estimator_.counts(sojourns);
        Figure ticks = estimator_.ratio(areas, departures);
        if (ticks.value == 0) {
            ticks = bounded_if_zero(figures_.time_average(areas)).times(sum(figures_.times_) / sum(departures));
        }
        return given(figures_.reliability_of_flow(flow), figures_.in_time_unit(ticks));
    }

    /// The series of durations of the tokens that `count` counts, if those were tracked. Shares are taken from these
    /// series, so that they describe the same tokens as the durations do.
    [[nodiscard]] std::vector<SeriesId> series_of(const Sum& count) const {
        std::vector<SeriesId> series;
        for (const Sum::Term& term : count.terms) {
            if (term.total == Total::departed)
                series.push_back(tables_.exits[figures_.exits_[term.index][term.way]].series);
            if (term.total == Total::removed)
                series.push_back(tables_.outlets[figures_.outlets_[term.index][term.way]].series);
        }
        std::erase(series, simulation::no_series);
        return series;
    }

    /// The value of one term in one record. Time integrals are in ticks.
    [[nodiscard]] double total_in(const ReplicationData& record, const Sum::Term& term) const {
        const simulation::Accumulators& accumulators = record.accumulators;
        switch (term.total) {
            case Total::time: return accumulators.time;
            case Total::tokens: return accumulators.places[term.index].area;
            case Total::clocks: return accumulators.transitions[term.index].busy;
            case Total::stopped: return accumulators.transitions[term.index].frozen;
            case Total::blocked: return accumulators.transitions[term.index].blocked;
            case Total::statistic: return accumulators.reward_areas[tables_.reward_of_statistic[term.index]];
            case Total::firings: return accumulators.transitions[term.index].firings;
            case Total::lost: return accumulators.transitions[term.index].lost;
            case Total::added: return accumulators.places[term.index].added;
            case Total::offered: return accumulators.offered[figures_.entrances_[term.index][term.way]];
            case Total::departed: return record.departures(tables_.exits[figures_.exits_[term.index][term.way]].series);
            case Total::removed: break;
        }
        return accumulators.removed[figures_.outlets_[term.index][term.way]];
    }

    [[nodiscard]] Sums by_record(const Sum& totals) const {
        return estimator_.each([&](const ReplicationData& record) {
            double value = 0;
            for (const Sum::Term& term : totals.terms) value += term.factor * total_in(record, term);
            return value;
        });
    }

    [[nodiscard]] Figure bounded_if_zero(Figure figure) const {
        const bool unseen = figure.value == 0;
        return estimator_.unless_unseen(std::move(figure), unseen);
    }

    [[nodiscard]] Reliability reliability_of_topic(Topic topic) const {
        if (topic.kind == Topic::Kind::net) return {};
        if (topic.kind == Topic::Kind::flow) return figures_.reliability_of_flow(topic.index);
        const net::Transition& timer = net_.transitions[topic.index];
        Trend trend = Trend::settled;
        for (const net::ArcEffect& effect : timer.effects) {
            if (timer.max_clocks > 1 && effect.may_remove()) {
                trend = std::max(trend, figures_.reliability_of_place(effect.place).trend);
            }
        }
        const bool is_bounded = topic.kind == Topic::Kind::load || timer.max_clocks < net::unlimited;
        return {trend == Trend::growing && is_bounded ? Trend::settled : trend};
    }

    [[nodiscard]] Durations durations(std::span<const SeriesId> series, Reliability reliability) const {
        Durations found{.mean = figures_.mean_duration(series, reliability)};
        if (!found.mean.has_value() && !estimator_.is_censored(series)) return found;
        add_spread(found, series, reliability);
        return found;
    }

    void add_spread(Durations& found, std::span<const SeriesId> series, Reliability reliability) const {
        const Histogram all = estimator_.merged(series);
        Durations::Spread& spread = found.spread.emplace(Durations::Spread{});
        spread.sd =
            found.mean.has_value() ? estimator_.sd(series, all) / tables_.timebase.per_unit() : net::not_a_number;
        for (std::size_t i = 0; i < Durations::percents.size(); ++i) {
            const Figure ticks = estimator_.percentile(series, all, Durations::percents[i]);
            spread.percentiles[i] = given({reliability.trend}, figures_.in_time_unit(ticks));
        }
    }

    const Figures& figures_;
    const EngineTables& tables_;
    const net::CompiledNet& net_;
    const Estimator& estimator_;
};

std::vector<metrics::Quotient> Figures::find_quotients() const {
    return metrics::quotients_of_statistics(net_, Measured(*this));
}

Figure Figures::reported_statistic(std::uint32_t index) const { return Measured(*this).figure_of(quotients_[index]); }

void Figures::report(Results& results) const {
    results.model_time = sum(times_) / tables_.timebase.per_unit();
    const Measured measured(*this);
    metrics::derive(net_, measured, results);
    metrics::derive_classes(net_, measured, results);
    if (tables_.step == 0) return;
    Sums timed;
    for (TransitionId t = 0; t < net_.transitions.size(); ++t) {
        if (net_.transitions[t].is_timed()) add(timed, firings(t));
    }
    results.lateness = in_time_unit(
        estimator_.ratio(estimator_.each([](const ReplicationData& r) { return r.accumulators.lateness; }), timed));
}

}  // namespace pnsim::statistics
