// Finds the servers, pools and queues in a set of results, and the bottleneck among them.
#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "pnsim/results/illustrations.hpp"

namespace pnsim {
namespace {

using Names = std::unordered_set<std::string_view>;

Names names_in_flows(const Results& results, std::vector<std::string> FlowResults::*list) {
    Names names;
    for (const FlowResults& flow : results.flows) names.insert((flow.*list).begin(), (flow.*list).end());
    return names;
}

/// A place or a transition that may be the bottleneck, with the figure by which it is judged.
struct Candidate {
    std::size_t index = 0;
    bool is_place = true;
    const std::string* name = nullptr;
    Estimate figure;
};

/// Returns the candidate with the highest figure, if any is above zero. Its rivals are those whose confidence intervals
/// overlap its own.
std::optional<Bottleneck> highest_of(Bottleneck::Sign sign, std::vector<Candidate> candidates) {
    std::erase_if(candidates, [](const Candidate& one) { return !(one.figure.value > 0); });
    if (candidates.empty()) return std::nullopt;
    const Candidate& top = *std::ranges::max_element(candidates, {}, [](const auto& one) { return one.figure.value; });
    Bottleneck found{.sign = sign, .name = *top.name, .figure = top.figure};
    (top.is_place ? found.place : found.transition) = top.index;
    const double lower_limit = top.figure.value * (1 - 1e-9) - top.figure.half_width.value_or(0);
    for (const Candidate& one : candidates) {
        if (&one != &top && one.figure.value + one.figure.half_width.value_or(0) >= lower_limit) {
            found.rivals.push_back(*one.name);
        }
    }
    return found;
}

/// Two computations of the same utilisation differ by at most this, through rounding.
constexpr double load_tolerance = 1e-9;

/// Finds the delay (infinite-server) stations of a closed population, such as a thinking time. They have a clock for
/// every token, so nobody waits for them and they are never the bottleneck.
Names delay_stations(const Results& results) {
    Names open;
    for (const FlowResults& flow : results.flows) {
        if (!flow.entrances.empty()) open.insert(flow.places.begin(), flow.places.end());
    }
    std::unordered_map<std::string_view, const TransitionResults*> timed;
    Names stations;
    for (const TransitionResults& transition : results.transitions) {
        if (!transition.utilization) continue;
        timed[transition.name] = &transition;
        stations.insert(transition.name);
    }
    for (const PlaceResults& place : results.places) {
        for (const WayOutResults& way : place.ways_out) {
            if (!stations.contains(way.transition)) continue;
            const TransitionResults& server = *timed[way.transition];
            // A shared processor has a clock for every token too, but not the capacity for them all.
            const double clocks = server.busy.value * (1 + load_tolerance);
            const bool serves_all =
                place.tokens.value <= clocks &&
                server.utilization.value_or(Estimate{}).value * static_cast<double>(place.max) <= clocks;
            if (!serves_all || open.contains(place.name)) stations.erase(way.transition);
        }
    }
    return stations;
}

std::vector<Candidate> server_candidates(const Results& results) {
    const std::vector<std::optional<Estimate>> loads = loads_of(results);
    const Names delays = delay_stations(results);
    std::vector<Candidate> candidates;
    for (std::size_t t = 0; t < loads.size(); ++t) {
        const std::string& name = results.transitions[t].name;
        if (loads[t] && !delays.contains(name)) candidates.push_back({t, false, &name, *loads[t]});
    }
    return candidates;
}

}  // namespace

std::vector<std::optional<Estimate>> loads_of(const Results& results) {
    Names servers = names_in_flows(results, &FlowResults::servers);
    if (servers.empty()) {
        for (const PlaceResults& place : results.places) {
            for (const WayOutResults& way : place.ways_out) servers.insert(way.transition);
        }
    }
    std::vector<std::optional<Estimate>> loads;
    for (const TransitionResults& transition : results.transitions) {
        const std::optional<Estimate>& load =
            transition.shared_utilization ? transition.shared_utilization : transition.utilization;
        loads.push_back(servers.contains(transition.name) && load && load->has_value() ? load : std::nullopt);
    }
    return loads;
}

std::vector<std::size_t> shared_pools_of(const Results& results) {
    const Names in_flows = names_in_flows(results, &FlowResults::places);
    std::unordered_map<std::string_view, int> queues_taken_from;
    const auto may_be_queue = [&](const PlaceResults& place) {
        return results.flows.empty() || in_flows.contains(place.name);
    };
    for (const PlaceResults& place : results.places) {
        for (const WayOutResults& way : place.ways_out)
            queues_taken_from[way.transition] += may_be_queue(place) ? 1 : 0;
    }
    std::set<double> server_loads;
    for (const Candidate& server : server_candidates(results)) server_loads.insert(server.figure.value);
    std::vector<std::size_t> pools;
    for (std::size_t p = 0; p < results.places.size(); ++p) {
        const PlaceResults& place = results.places[p];
        if (!place.utilization || !place.utilization->has_value()) continue;
        const bool serves = std::ranges::any_of(place.ways_out, [&](const WayOutResults& way) {
            return queues_taken_from[way.transition] > (may_be_queue(place) ? 1 : 0);
        });
        // A pool that a single transition uses has the same utilisation as that transition, which is listed instead.
        const auto nearest = server_loads.lower_bound(place.utilization->value - load_tolerance);
        const bool equals_a_server_load =
            nearest != server_loads.end() && *nearest <= place.utilization->value + load_tolerance;
        if (serves && !equals_a_server_load) pools.push_back(p);
    }
    return pools;
}

std::vector<std::size_t> queues_of(const Results& results) {
    Names names = names_in_flows(results, &FlowResults::queues);
    const Names in_flows = names_in_flows(results, &FlowResults::places);
    std::unordered_map<std::string_view, double> clocks;
    for (const TransitionResults& transition : results.transitions) clocks[transition.name] = transition.busy.value;
    for (const PlaceResults& place : results.places) {
        double served = 0;
        for (const WayOutResults& way : place.ways_out) served += clocks[way.transition];
        if (in_flows.contains(place.name) && place.tokens.value > served * (1 + 1e-6)) names.insert(place.name);
    }
    if (names.empty()) names = in_flows;
    names.insert(results.unstable.begin(), results.unstable.end());
    std::vector<std::size_t> queues;
    for (std::size_t p = 0; p < results.places.size(); ++p) {
        const PlaceResults& place = results.places[p];
        if (results.flows.empty() ? !place.ways_out.empty() : names.contains(place.name)) queues.push_back(p);
    }
    return queues;
}

std::optional<Bottleneck> bottleneck_of(const Results& results) {
    if (!results.unstable.empty()) {
        const auto place = std::ranges::find(results.places, results.unstable.front(), &PlaceResults::name);
        if (place == results.places.end()) return std::nullopt;
        return Bottleneck{.sign = Bottleneck::Sign::growth,
                          .place = place - results.places.begin(),
                          .name = place->name,
                          .rivals = {results.unstable.begin() + 1, results.unstable.end()}};
    }
    std::vector<Candidate> candidates = server_candidates(results);
    for (const std::size_t p : shared_pools_of(results)) {
        const PlaceResults& pool = results.places[p];
        candidates.push_back({p, true, &pool.name, pool.utilization.value_or(Estimate{})});
    }
    if (!candidates.empty()) return highest_of(Bottleneck::Sign::utilization, std::move(candidates));
    if (results.flows.empty()) return std::nullopt;
    for (const std::size_t p : queues_of(results)) {
        const PlaceResults& place = results.places[p];
        if (place.wait) candidates.push_back({p, true, &place.name, place.wait->mean});
    }
    return highest_of(Bottleneck::Sign::wait, std::move(candidates));
}

}  // namespace pnsim
