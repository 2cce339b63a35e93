#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "pnsim/results/illustrations.hpp"

namespace pnsim {
namespace {

using Names = std::unordered_set<std::string_view>;

Names of_all_flows(const Results& results, std::vector<std::string> FlowResults::*list) {
    Names names;
    for (const FlowResults& flow : results.flows) names.insert((flow.*list).begin(), (flow.*list).end());
    return names;
}

struct Candidate {
    std::size_t index = 0;
    const std::string* name = nullptr;
    Estimate figure;
};

/// Nothing unless some figure is above zero.
std::optional<Bottleneck> worst_of(Bottleneck::Sign sign, std::vector<Candidate> candidates) {
    std::erase_if(candidates, [](const Candidate& one) { return !(one.figure.value > 0); });
    if (candidates.empty()) return std::nullopt;
    const Candidate& top = *std::ranges::max_element(candidates, {}, [](const auto& one) { return one.figure.value; });
    Bottleneck found{.sign = sign, .figure = top.figure};
    (sign == Bottleneck::Sign::utilization ? found.transition : found.place) = top.index;
    const double floor = top.figure.value * (1 - 1e-9) - top.figure.half_width.value_or(0);
    for (const Candidate& one : candidates) {
        if (&one != &top && one.figure.value + one.figure.half_width.value_or(0) >= floor) {
            found.rivals.push_back(*one.name);
        }
    }
    return found;
}

}  // namespace

std::vector<std::optional<Estimate>> loads_of(const Results& results) {
    Names servers = of_all_flows(results, &FlowResults::servers);
    if (servers.empty()) {
        for (const PlaceResults& place : results.places) {
            for (const WayOutResults& way : place.ways_out) servers.insert(way.transition);
        }
    }
    std::vector<std::optional<Estimate>> loads;
    for (const TransitionResults& transition : results.transitions) {
        const std::optional<Estimate>& load = transition.utilization;
        loads.push_back(servers.contains(transition.name) && load && load->has_value() ? load : std::nullopt);
    }
    return loads;
}

std::vector<std::size_t> queues_of(const Results& results) {
    Names names = of_all_flows(results, &FlowResults::queues);
    const Names in_flows = of_all_flows(results, &FlowResults::places);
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
                          .rivals = {results.unstable.begin() + 1, results.unstable.end()}};
    }
    std::vector<Candidate> candidates;
    const std::vector<std::optional<Estimate>> loads = loads_of(results);
    for (std::size_t t = 0; t < loads.size(); ++t) {
        if (loads[t]) candidates.push_back({t, &results.transitions[t].name, *loads[t]});
    }
    if (!candidates.empty()) return worst_of(Bottleneck::Sign::utilization, std::move(candidates));
    if (results.flows.empty()) return std::nullopt;
    for (const std::size_t p : queues_of(results)) {
        const PlaceResults& place = results.places[p];
        if (place.wait) candidates.push_back({p, &place.name, place.wait->mean});
    }
    return worst_of(Bottleneck::Sign::wait, std::move(candidates));
}

}  // namespace pnsim
