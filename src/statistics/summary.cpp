// Gathers the figures into Results.
#include <algorithm>

#include "net/service.hpp"
#include "net/work_station.hpp"
#include "statistics/figures.hpp"
#include "statistics/sums.hpp"

namespace pnsim::statistics {

void Figures::report(Results& results) const {
    results.model_time = sum(times_) / plan_.timebase.per_unit();
    if (evidence_.is_finite()) results.end_time = end_time();
    for (FlowId f = 0; f < net_.flows.size(); ++f) results.flows.push_back(flow_results(f));
    results.places.reserve(net_.shown_places());
    for (PlaceId p = 0; p < net_.shown_places(); ++p) results.places.push_back(place_results(p));
    results.transitions.reserve(net_.stations.size());
    for (TransitionId t = 0; t < net_.stations.size(); ++t) results.transitions.push_back(transition_results(t));
    for (const net::Measure& one : net_.measures) results.measures.push_back({one.name, measure(one)});
    if (plan_.step == 0) return;
    std::vector<double> timed(times_.size());
    for (TransitionId t = 0; t < net_.transitions.size(); ++t) {
        if (net_.transitions[t].is_timed()) add(timed, firings(t));
    }
    results.lateness =
        in_time_unit(estimator_.ratio(estimator_.each([](const Record& r) { return r.readings.lateness; }), timed));
}

Durations Figures::durations(std::span<const SeriesId> series, Doubt doubt) const {
    Durations found{.mean = given(doubt, in_time_unit(estimator_.mean(series)))};
    if (!found.mean.has_value()) return found;
    const Histogram all = estimator_.merged(series);
    Durations::Spread& spread = found.spread.emplace(Durations::Spread{});
    spread.sd = all.sd() / plan_.timebase.per_unit();
    for (std::size_t i = 0; i < Durations::percents.size(); ++i) {
        spread.percentiles[i] =
            given({doubt.trend}, in_time_unit(estimator_.percentile(series, all, Durations::percents[i])));
    }
    return found;
}

FlowResults Figures::flow_results(FlowId id) const {
    const net::Flow& model = net_.flows[id];
    const Doubt doubt = doubt_of_flow(id);
    const std::vector<SeriesId> all_exits = sojourn_series(id);
    FlowResults flow{.name = model.name, .inferred = !model.declared, .population = population(id)};
    flow.sojourn = durations(all_exits, doubt);
    for (const PlaceId place : model.places) {
        if (place < net_.shown_places()) flow.places.push_back(net_.places[place].name);
    }

    for (const std::uint32_t index : entrances_[id]) {
        const simulation::Gate& gate = plan_.entrances[index];
        const auto own = estimator_.each([&](const Record& r) { return r.readings.offered[index]; });
        flow.entrances.push_back(
            {.transition = net_.transitions[gate.transition].name,
             .rate = rate(own),
             .sojourn = entrances_[id].size() > 1 ? durations({&gate.series, 1}, doubt) : flow.sojourn});
    }
    flow.arrival_rate = arrival_rate(id);
    flow.loss = loss(id);
    const std::vector<double> departures = estimator_.counts(all_exits);
    for (const std::uint32_t index : exits_[id]) {
        const simulation::Gate& gate = plan_.exits[index];
        const std::vector<double> own = estimator_.counts({&gate.series, 1});
        const bool alone = exits_[id].size() == 1;
        flow.exits.push_back({.transition = net_.transitions[gate.transition].name,
                              .rate = rate(own),
                              .share = alone ? exactly(1) : estimator_.share(own, departures),
                              .sojourn = alone ? flow.sojourn : durations({&gate.series, 1}, doubt)});
    }

    if (flow.population.has_value()) {
        for (const Record& record : evidence_.records) {
            add(flow.distribution, record.readings.flows[id].time_with, 1 / sum(times_));
        }
        while (flow.distribution.back() == 0) flow.distribution.pop_back();
    }
    if (evidence_.is_finite())
        flow.inside_at_end = tally_per_run(estimator_.each([&](const Record& r) { return r.final_populations[id]; }));
    add_queueing(id, flow);
    return flow;
}

void Figures::add_queueing(FlowId id, FlowResults& flow) const {
    std::vector<double> waiting(times_.size());
    bool clear = !plan_.batches[id];
    for (const PlaceId place : net_.flows[id].places) {
        std::vector<net::TransitionId> takers;
        for (const std::uint32_t index : outlets_[place]) takers.push_back(plan_.outlets[index].part);
        const auto [servers, served_per_clock] = net::service_in(net_, place, takers);
        const bool shown = place < net_.shown_places();
        const auto area = estimator_.each([&](const Record& r) { return r.readings.places[place].area; });
        if (servers.empty()) {
            if (shown && sum(area) > 0) flow.queues.push_back(net_.places[place].name);
            if (shown) add(waiting, area);
            continue;
        }
        for (const net::TransitionId t : servers) flow.servers.push_back(net_.transitions[t].name);
        clear = clear && served_per_clock;
        const auto weight = static_cast<double>(served_per_clock.value_or(0));
        const net::TransitionId server = servers.front();
        const auto busy = estimator_.each([&](const Record& r) { return r.readings.transitions[server].busy; });
        // The two areas are summed apart, so they may differ by rounding alone.
        if (sum(area) > (1 + 1e-9) * sum(busy) * weight) {
            add(waiting, area);
            add(waiting, busy, -weight);
        }
    }
    if (!clear || flow.servers.empty()) return;
    const Doubt doubt = doubt_of_flow(id);
    flow.queue_length = given(doubt, time_average(waiting));
    if (evidence_.is_finite()) return;  // Little's law would count those still inside
    flow.waiting_time = given(doubt, in_time_unit(estimator_.ratio(waiting, estimator_.counts(sojourn_series(id)))));
}

PlaceResults Figures::place_results(PlaceId id) const {
    const net::Place& model = net_.places[id];
    const Figure mean = tokens(id);
    PlaceResults place{.name = model.name, .tokens = mean};
    for (const Record& record : evidence_.records) place.max = std::max(place.max, record.readings.places[id].max);
    place.inflow =
        model.fed ? rate(estimator_.each([&](const Record& r) { return r.readings.places[id].added; })) : exactly(0);
    if (model.pool > 0) {
        place.utilization = mean.times(-1 / static_cast<double>(model.pool));
        place.utilization->value += 1;
    }
    if (evidence_.is_finite()) {
        const auto finals = estimator_.each([&](const Record& r) { return r.final_tokens[id]; });
        place.final = model.fed || !outlets_[id].empty() ? tally_per_run(finals) : per_run(finals);
    }
    if (!outlets_[id].empty()) add_waits(id, place);
    return place;
}

void Figures::add_waits(PlaceId id, PlaceResults& place) const {
    const auto removed_by = [&](std::uint32_t outlet) {
        // In one interval of a run, shares too must be of the waits that began in it.
        if (const SeriesId& own = plan_.outlets[outlet].series; own != simulation::no_series)
            return estimator_.counts({&own, 1});
        return estimator_.each([&](const Record& r) { return r.readings.removed[outlet]; });
    };
    const Doubt doubt = doubt_of_place(id);
    std::vector<double> removed;
    std::vector<SeriesId> series;
    for (const std::uint32_t outlet : outlets_[id]) {
        add(removed, removed_by(outlet));
        if (plan_.outlets[outlet].series != simulation::no_series) series.push_back(plan_.outlets[outlet].series);
    }
    if (series.empty()) {
        // Little's law counts the time of those who never left too, so it serves finite runs only if none stayed.
        const auto areas = estimator_.each([&](const Record& r) { return r.readings.places[id].area; });
        const double stayed = sum(estimator_.each([&](const Record& r) { return r.final_tokens[id]; }));
        const bool holds = stayed <= 1e-3 * sum(removed);
        place.wait = {.mean = holds ? given(doubt, in_time_unit(estimator_.ratio(areas, removed))) : Figure{}};
    } else {
        place.wait = durations(series, doubt);
    }
    for (const std::uint32_t index : outlets_[id]) {
        const simulation::Outlet& outlet = plan_.outlets[index];
        WayOutResults way{.transition = net_.transitions[outlet.transition].name, .share = exactly(1)};
        if (outlets_[id].size() == 1) {
            way.wait = *place.wait;
        } else {
            way.share = estimator_.share(removed_by(index), removed);
            if (!series.empty()) way.wait = durations({&outlet.series, 1}, doubt);
        }
        place.ways_out.push_back(std::move(way));
    }
}

TransitionResults Figures::transition_results(TransitionId id) const {
    using Meters = simulation::Readings::Transition;
    const net::Station& station = net_.stations[id];
    const net::Transition& timer = net_.transitions[station.timer];
    const auto meter = [&](TransitionId part, double Meters::*field) {
        return estimator_.each([&](const Record& r) { return r.readings.transitions[part].*field; });
    };
    const auto average = [&](TransitionId part, double Meters::*field) {
        Figure figure = time_average(meter(part, field));
        const bool unseen = figure.value == 0;
        return estimator_.unless_unseen(std::move(figure), unseen);
    };
    const std::vector<double> fired = firings(id);
    TransitionResults transition{.name = timer.name,
                                 .timed = timer.is_timed(),
                                 .firings = static_cast<std::uint64_t>(sum(fired)),
                                 .throughput = rate(fired),
                                 .busy = exactly(0),
                                 .blocked = exactly(0)};
    if (timer.is_timed()) {
        // Clocks grow with their input where nothing limits them.
        Trend trend = Trend::settled;
        for (const net::Link& link : timer.links) {
            if (timer.most_clocks > 1 && link.may_remove()) trend = std::max(trend, doubt_of_place(link.place).trend);
        }
        if (trend == Trend::growing && timer.most_clocks < net::unlimited) trend = Trend::settled;
        const Figure busy = given({trend}, average(station.timer, &Meters::busy));
        transition.busy = busy;
        if (station.servers > 0 && station.servers < net::unlimited) {
            transition.utilization = busy.times(1 / static_cast<double>(station.servers));
        }
        if (!timer.speed.is_constant()) transition.stopped = average(station.timer, &Meters::frozen);
    }
    if (can_be_blocked(net_, net_.transitions[id])) transition.blocked = average(id, &Meters::blocked);
    if (is_work_station(net_, id)) {
        std::vector<double> working = meter(station.timer, &Meters::busy);
        std::vector<double> starved = times_;
        add(starved, working, -1);
        add(starved, meter(id, &Meters::blocked), -1);
        add(working, meter(station.timer, &Meters::frozen), -1);
        transition.working = time_average(working);
        transition.starved = estimator_.unless_unseen(time_average(starved), sum(starved) == 0);
    }
    if (net_.transitions[id].when_full == WhenFull::lose) transition.lost = rate(meter(id, &Meters::lost));
    if (evidence_.is_finite()) transition.count = count(id);
    return transition;
}

}  // namespace pnsim::statistics
