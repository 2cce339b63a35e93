// Builds and solves the embedded chain, and turns its weights into times.
#include "markov/regenerative/embedded_chain.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "markov/classes.hpp"

namespace pnsim::markov {

EmbeddedChain::EmbeddedChain(const CompiledNet& net, const ClockGraph& graph, Accuracy accuracy, Resources& resources)
    : net_(net),
      graph_(graph),
      resources_(resources),
      subordinated_(graph, accuracy, resources),
      matrix_(build_matrix()),
      long_run_(matrix_, resources, accuracy) {}

RateMatrix EmbeddedChain::build_matrix() {
    constexpr std::size_t max_edges = 20'000'000;
    constexpr std::size_t bytes_per_edge = 80;
    std::vector<StateId> index(graph_.size(), none);
    RateMatrix::Incoming into;
    const auto index_of = [&](StateId state) {
        if (index[state] == none) {
            index[state] = static_cast<StateId>(states_.size());
            states_.push_back(state);
            into.emplace_back();
        }
        return index[state];
    };
    std::size_t edges = 0;
    const auto add = [&](StateId source, StateId state, double rate) {
        if (rate == 0) return;
        const StateId target = index_of(state);
        if (target == source) return;
        if (into[target].empty() || into[target].back().first != source) {
            into[target].emplace_back(source, 0);
            ++edges;
        }
        into[target].back().second += rate;
    };
    // A seed in which an aged clock stands still is no regeneration, but the state in which that clock started is one.
    for (StateId state = 0; state < graph_.seeds; ++state) {
        if (graph_.states[state].law == none || graph_.states[state].runs()) index_of(state);
    }
    for (StateId source = 0; source < states_.size(); ++source) {
        const StateId state = states_[source];
        if (!graph_.states[state].runs()) {
            for (const ClockGraph::Move& move : graph_.states[state].moves) add(source, move.target, move.rate);
            continue;
        }
        for (const SubordinatedChain::Stay& stay : subordinated_.follow({{state, 1}})) {
            add(source, graph_.states[stay.state].expiry.target, stay.expiry);
            for (const auto& [target, rate] : subordinated_.drops_from(stay.state))
                add(source, target, stay.time * rate);
        }
        resources_.check(graph_.size(), edges * bytes_per_edge);
        if (edges > max_edges) throw CutShort("The embedded chain is too dense.", "Simulate the net with pnsim run");
    }
    return RateMatrix::from(into);
}

bool EmbeddedChain::is_end(std::size_t closed) const {
    return markov::is_end(graph_.states[states_[long_run_.classes[closed].members.front()]].kind);
}

/// The weights are of states of the embedded chain. The times are linear in them, so each law is followed only once.
EmbeddedChain::Visits EmbeddedChain::visits_from(const SubordinatedChain::Sparse& weights) {
    Visits visits(graph_.size());
    std::map<std::uint32_t, SubordinatedChain::Sparse> starts;
    for (const auto& [index, weight] : weights) {
        const ClockGraph::State& state = graph_.states[states_[index]];
        if (!state.runs())
            visits.time[states_[index]] = weight;
        else if (weight > 0)
            starts[state.law].emplace_back(states_[index], weight);
    }
    for (auto& [law, start] : starts) {
        double total = 0;
        for (const auto& [state, weight] : start) total += weight;
        for (auto& [state, weight] : start) weight /= total;
        std::erase_if(start, [](const auto& one) { return one.second == 0; });
        for (const SubordinatedChain::Stay& stay : subordinated_.follow(start)) {
            visits.time[stay.state] = total * stay.time;
            visits.expiries[stay.state] = total * stay.expiry;
        }
    }
    subordinated_.add_standstills(visits.time);
    return visits;
}

/// Adds the steady state of a class, in a unit of time.
void EmbeddedChain::add_class(std::size_t closed, double probability, Visits& sums) {
    const LongRun::ClosedClass& own = long_run_.classes[closed];
    if (is_end(closed)) {
        sums.time[states_[own.members.front()]] += probability;
        return;
    }
    SubordinatedChain::Sparse weights;
    for (std::size_t i = 0; i < own.members.size(); ++i) weights.emplace_back(own.members[i], own.shares[i]);
    const Visits visits = visits_from(weights);
    long double time = 0;
    for (StateId state = 0; state < graph_.size(); ++state)
        time += graph_.states[state].kind == StateKind::vanishing ? 0 : visits.time[state];
    if (time == 0) {
        std::set<TransitionId> loop;
        for (const StateId member : own.members) {
            const ClockGraph::State& state = graph_.states[states_[member]];
            if (state.runs()) loop.insert(state.expiry.transition);
            for (const ClockGraph::Move& move : state.moves) {
                if (!state.runs()) loop.insert(move.transition);
            }
        }
        throw_timeless_loop(graph_.net(), loop);
    }
    const double scale = probability / static_cast<double>(time);
    for (StateId state = 0; state < graph_.size(); ++state) {
        sums.time[state] += scale * visits.time[state];
        sums.expiries[state] += scale * visits.expiries[state];
    }
}

Rewards EmbeddedChain::rewards_of(const Visits& visits) const {
    const RewardSum sum(net_);
    Rewards rewards(net_);
    for (StateId state = 0; state < graph_.size(); ++state) {
        const ClockGraph::State& own = graph_.states[state];
        const double time = visits.time[state];
        if (time == 0 && visits.expiries[state] == 0 && visits.at_end[state] == 0) continue;
        const Marking marking = graph_.marking(state);
        for (const ClockGraph::Move& move : own.moves)
            sum.add_firings(move.transition, marking, time * move.rate, rewards);
        if (own.runs()) sum.add_firings(own.expiry.transition, marking, visits.expiries[state], rewards);
        sum.add_marking(marking, own.kind == StateKind::vanishing ? 0 : time, visits.at_end[state], rewards,
                        own.kind == StateKind::dead);
    }
    sum.finish(rewards);
    // The rounding of each probability adds up along the paths of the chain.
    rewards.add_relative_error(long_run_.error + subordinated_.error + 1e-15 * matrix_.size());
    return rewards;
}

Rewards EmbeddedChain::rewards_in(std::size_t closed) {
    Visits visits(graph_.size());
    add_class(closed, 1, visits);
    return rewards_of(visits);
}

double EmbeddedChain::boundary_mass_of(const Visits& visits, const Marking& limits, bool is_finite) const {
    std::vector<PlaceId> cut;
    for (PlaceId p = 0; p < limits.size(); ++p) {
        if (graph_.overflows[p]) cut.push_back(p);
    }
    double near = 0;
    double all = 0;
    double crossings = 0;
    for (StateId state = 0; state < graph_.size(); ++state) {
        const ClockGraph::State& own = graph_.states[state];
        for (const ClockGraph::Move& move : own.moves) crossings += move.is_cut ? visits.time[state] * move.rate : 0;
        if (own.expiry.is_cut) crossings += visits.expiries[state];
        if (own.kind == StateKind::vanishing) continue;
        all += visits.time[state];
        if (std::ranges::any_of(cut, [&](PlaceId p) { return graph_.tokens(state, p) > limits[p] - limits[p] / 4; }))
            near += visits.time[state];
    }
    return std::max(all > 0 ? near / all : 0, is_finite ? std::min(1.0, crossings) : 0);
}

EmbeddedChain::Course EmbeddedChain::course(const Marking& limits) {
    Fate fate{.finite = true, .closed_classes = closed_classes()};
    for (std::size_t closed = 0; closed < closed_classes(); ++closed) fate.finite = fate.finite && is_end(closed);
    const bool has_one_fate = !fate.finite && closed_classes() == 1;
    const LongRun::Absorption absorption = has_one_fate ? LongRun::Absorption{{}, {1}} : long_run_.absorption();
    SubordinatedChain::Sparse before;
    for (StateId index = 0; index < absorption.time.size(); ++index) before.emplace_back(index, absorption.time[index]);
    const Visits on_the_way = visits_from(before);
    Visits visits = fate.finite ? on_the_way : Visits(graph_.size());
    for (std::size_t closed = 0; closed < closed_classes(); ++closed) {
        const double probability = absorption.probabilities[closed];
        if (is_end(closed)) fate.ends += probability;
        if (fate.finite)
            visits.at_end[states_[long_run_.classes[closed].members.front()]] = probability;
        else
            add_class(closed, probability, visits);
    }
    Course found{rewards_of(visits), fate,
                 std::max(boundary_mass_of(on_the_way, limits, true), boundary_mass_of(visits, limits, false))};
    found.rewards.has_several_classes = !fate.finite && closed_classes() > 1;
    return found;
}

}  // namespace pnsim::markov
