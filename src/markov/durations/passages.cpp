// Reads from a net's routes which token goes where.
#include "markov/durations/passages.hpp"

#include <algorithm>

namespace pnsim::markov {
namespace {

using Side = std::vector<std::uint32_t> net::Route::*;

PlaceId other_end(const CompiledNet& net, TransitionId transition, PlaceId place, Side own, Side other) {
    const std::vector<net::ArcEffect>& effects = net.transitions[transition].effects;
    for (const net::Route& route : net.routes[transition]) {
        if (route.kind == net::Route::Kind::move && effects[(route.*own).front()].place == place)
            return effects[(route.*other).front()].place;
    }
    return none;
}

}  // namespace

bool is_named_by_a_measure(const CompiledNet& net, Subject subject) {
    return std::ranges::any_of(net.statistics, [&](const net::Statistic& asked) {
        return asked.kind >= net::Statistic::Kind::wait && subject == Subject{asked.place, asked.flow};
    });
}

std::vector<Subject> followed_subjects(const CompiledNet& net) {
    std::vector<Subject> subjects;
    for (FlowId f = 0; f < net.flows.size(); ++f) {
        if (!net.flows[f].exits.empty()) subjects.push_back({.flow = f});
    }
    for (PlaceId p = 0; p < net.shown_places(); ++p) {
        if (net.flow_of(p) != none || is_named_by_a_measure(net, {.place = p})) subjects.push_back({.place = p});
    }
    std::ranges::stable_partition(subjects, [&](Subject one) { return is_named_by_a_measure(net, one); });
    return subjects;
}

bool holds(const CompiledNet& net, Subject subject, PlaceId place) {
    return place != none && (subject.flow == none ? place == subject.place : net.holds(subject.flow, place));
}

std::vector<TransitionId> ways_out_of(const CompiledNet& net, Subject subject) {
    if (subject.flow != none) return net.flows[subject.flow].exits;
    std::vector<TransitionId> ways;
    for (TransitionId t = 0; t < net.transitions.size(); ++t) {
        if (net.transitions[t].may_remove_from(subject.place)) ways.push_back(t);
    }
    return ways;
}

Way way_of(const std::vector<TransitionId>& ways, TransitionId transition) {
    const auto found = std::ranges::find(ways, transition);
    return found == ways.end() ? none : static_cast<Way>(found - ways.begin());
}

PlaceId destination_of(const CompiledNet& net, TransitionId transition, PlaceId from) {
    return other_end(net, transition, from, &net::Route::from, &net::Route::to);
}

PlaceId origin_of(const CompiledNet& net, TransitionId transition, PlaceId to) {
    return other_end(net, transition, to, &net::Route::to, &net::Route::from);
}

std::vector<PlaceId> places_read_by(const CoreNet& net, const net::Transition& transition) {
    std::vector<PlaceId> places;
    for (const net::Test& test : transition.tests) places.push_back(test.place);
    for (const net::Test& test : transition.room) places.push_back(test.place);
    for (const net::VariableTest& test : transition.variable_tests) places.push_back(test.place);
    for (const net::ArcEffect& effect : transition.effects) {
        const bool needs_room = transition.when_full == WhenFull::wait && may_exceed_capacity(net, effect);
        if (effect.takes() || needs_room) places.push_back(effect.place);
    }
    transition.for_each_formula([&](const net::Formula& formula) {
        for (const net::Instruction& step : formula.code()) {
            if (step.op == Op::tokens) places.push_back(step.index);
        }
    });
    return places;
}

}  // namespace pnsim::markov
