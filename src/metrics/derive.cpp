#include "metrics/derive.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "metrics/advice.hpp"
#include "net/service.hpp"
#include "net/work_station.hpp"

namespace pnsim::metrics {
namespace {

Estimate certainly(double value) { return {value, 0.0}; }

std::vector<Way> all_ways(std::size_t count) {
    std::vector<Way> ways(count);
    std::iota(ways.begin(), ways.end(), Way{0});
    return ways;
}

Sum sum_over(Total total, std::uint32_t index, std::span<const Way> ways) {
    Sum sum;
    for (const Way way : ways) sum += Sum(total, index, way);
    return sum;
}

class Derivation {
public:
    Derivation(const net::CompiledNet& net, const Measurements& measured)
        : net_(net), measured_(measured), takers_(net.places.size()), regroups_(net.flows.size()) {
        for (TransitionId t = 0; t < net.transitions.size(); ++t) {
            for (const net::Link& link : net.transitions[t].links) {
                if (link.may_remove()) takers_[link.place].push_back(t);
            }
            for (const net::Route& route : net.transitions[t].routes) {
                if (route.kind > net::Route::Kind::move) regroups_[route.flow] = true;
            }
        }
    }

    [[nodiscard]] FlowResults flow(FlowId id) const {
        const net::Flow& model = net_.flows[id];
        const std::vector<Way> entrances = all_ways(model.entrances.size());
        const std::vector<Way> exits = all_ways(model.exits.size());
        FlowResults found{
            .name = model.name,
            .inferred = !model.declared,
            .arrival_rate = entrances.empty() ? certainly(0) : measured_.rate(sum_over(Total::offered, id, entrances)),
            .loss = measured_.loss(id),
            .population = measured_.population(id),
            .sojourn = measured_.sojourns(id, exits)};
        for (const PlaceId place : model.places) {
            if (place < net_.shown_places()) found.places.push_back(net_.places[place].name);
        }
        for (const Way way : entrances) {
            found.entrances.push_back(
                {.transition = net_.transitions[model.entrances[way]].name,
                 .rate = measured_.rate(Sum(Total::offered, id, way)),
                 .sojourn = entrances.size() == 1 ? found.sojourn : measured_.sojourns_from(id, way)});
        }
        // Two parts of a hold may both be exits, and are reported as the one transition that the model has.
        std::map<TransitionId, std::vector<Way>> exits_by_origin;
        for (const Way way : exits) exits_by_origin[net_.transitions[model.exits[way]].origin].push_back(way);
        const Sum departed = sum_over(Total::departed, id, exits);
        const bool alone = exits_by_origin.size() == 1;
        for (const auto& [origin, ways] : exits_by_origin) {
            const Sum own = sum_over(Total::departed, id, ways);
            found.exits.push_back({.transition = net_.transitions[origin].name,
                                   .rate = measured_.rate(own),
                                   .share = alone ? certainly(1) : measured_.share(own, departed),
                                   .sojourn = alone ? found.sojourn : measured_.sojourns(id, ways)});
        }
        if (found.population.has_value()) found.distribution = measured_.distribution(id);
        if (measured_.is_finite()) found.inside_at_end = measured_.final_population(id);
        add_queueing(id, found);
        return found;
    }

    [[nodiscard]] PlaceResults place(PlaceId id) const {
        const net::Place& model = net_.places[id];
        PlaceResults found{.name = model.name,
                           .tokens = measured_.mean_tokens(id),
                           .max = measured_.most_tokens(id),
                           .inflow = model.fed ? measured_.rate(Sum(Total::added, id)) : certainly(0)};
        if (model.pool > 0) {
            const Sum all = Sum(Total::time) * static_cast<double>(model.pool);
            found.utilization = measured_.ratio(all - Sum(Total::tokens, id), all, {});
        }
        if (measured_.is_finite()) found.final = measured_.final_tokens(id);
        if (takers_[id].empty()) return found;

        const std::vector<Way> ways = all_ways(takers_[id].size());
        const Sum removed = sum_over(Total::removed, id, ways);
        const Durations waits = measured_.waits(id, ways);
        const bool alone = ways.size() == 1;
        for (const Way way : ways) {
            found.ways_out.push_back(
                {.transition = net_.transitions[takers_[id][way]].name,
                 .share = alone ? certainly(1) : measured_.share(Sum(Total::removed, id, way), removed),
                 .wait = alone ? waits : measured_.waits(id, {&way, 1})});
        }
        found.wait = waits;
        return found;
    }

    [[nodiscard]] TransitionResults transition(TransitionId id) const {
        const net::Station& station = net_.stations[id];
        const net::Transition& timer = net_.transitions[station.timer];
        const Sum clocks(Total::clocks, station.timer);
        const Sum stopped(Total::stopped, station.timer);
        const Sum blocked(Total::blocked, id);
        TransitionResults found{.name = timer.name,
                                .timed = timer.is_timed(),
                                .firings = measured_.firings_seen(id),
                                .throughput = measured_.rate(Sum(Total::firings, id)),
                                .busy = certainly(0),
                                .blocked = certainly(0)};
        if (timer.is_timed()) {
            found.busy = time_average(clocks, {Topic::Kind::clocks, station.timer});
            found.utilization = utilization(station);
            if (!timer.speed.is_constant()) found.stopped = time_average(stopped);
        }
        if (can_be_blocked(net_, net_.transitions[id])) found.blocked = time_average(blocked);
        if (is_work_station(net_, id)) {
            found.working = time_average(clocks - stopped);
            found.starved = time_average(Sum(Total::time) - clocks - blocked);
        }
        if (net_.transitions[id].when_full == WhenFull::lose) found.lost = measured_.rate(Sum(Total::lost, id));
        if (measured_.is_finite()) found.count = measured_.firings_per_run(id);
        return found;
    }

private:
    [[nodiscard]] Estimate time_average(const Sum& integral, Topic topic = {}) const {
        return measured_.ratio(integral, Sum(Total::time), topic);
    }

    [[nodiscard]] std::optional<Estimate> utilization(const net::Station& station) const {
        if (station.servers == 0 || station.servers == net::unlimited) return std::nullopt;
        return measured_.ratio(Sum(Total::clocks, station.timer),
                               Sum(Total::time) * static_cast<double>(station.servers),
                               {Topic::Kind::load, station.timer});
    }

    /// Lists the flow's queues and servers, and gives Lq and Wq if it is clear who is served.
    void add_queueing(FlowId id, FlowResults& flow) const {
        Sum waiting;
        bool clear = !regroups_[net_.flows[id].outermost];
        for (const PlaceId place : net_.flows[id].places) {
            const auto [servers, served_per_clock] = net::service_in(net_, place, takers_[place]);
            const Sum inside(Total::tokens, place);
            if (servers.empty()) {
                if (place >= net_.shown_places()) continue;
                if (measured_.exceeds(inside, {})) flow.queues.push_back(net_.places[place].name);
                waiting += inside;
                continue;
            }
            for (const TransitionId t : servers) flow.servers.push_back(net_.transitions[t].name);
            clear = clear && served_per_clock;
            const Sum served = Sum(Total::clocks, servers.front()) * static_cast<double>(served_per_clock.value_or(0));
            if (measured_.exceeds(inside, served)) waiting += inside - served;
        }
        if (!clear || flow.servers.empty()) return;
        flow.queue_length = flow.population.has_value() ? time_average(waiting, {Topic::Kind::flow, id}) : Estimate{};
        if (!measured_.is_finite()) flow.waiting_time = measured_.time_per_customer(waiting, id);
    }

    const net::CompiledNet& net_;
    const Measurements& measured_;
    std::vector<std::vector<TransitionId>> takers_;  ///< by place: its ways out
    std::vector<bool> regroups_;                     ///< by outermost flow: a token is not always one customer
};

}  // namespace

void derive(const net::CompiledNet& net, const Measurements& measured, Results& results) {
    const Derivation derivation(net, measured);
    if (measured.is_finite()) results.end_time = measured.end_time();
    for (FlowId f = 0; f < net.flows.size(); ++f) results.flows.push_back(derivation.flow(f));
    results.places.reserve(net.shown_places());
    for (PlaceId p = 0; p < net.shown_places(); ++p) results.places.push_back(derivation.place(p));
    results.transitions.reserve(net.stations.size());
    for (TransitionId t = 0; t < net.stations.size(); ++t) results.transitions.push_back(derivation.transition(t));
    for (std::size_t m = 0; m < net.measures.size(); ++m) {
        results.measures.push_back({net.measures[m].name, measured.measure(m)});
    }
    advise(net, results);
}

}  // namespace pnsim::metrics
