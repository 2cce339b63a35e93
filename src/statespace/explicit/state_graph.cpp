// Copies a small part of a reachability or coverability graph into a StateGraph, for drawing.
#include "statespace/explicit/state_graph.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "statespace/coverability/omega_marking.hpp"

namespace pnsim::statespace {
namespace {

bool takes_no_time(const CoreNet& net, TransitionId fired) {
    return !net.transitions[fired].is_timed() && std::ranges::any_of(net.transitions, &net::Transition::is_timed);
}

/// Returns the witness that the drawing should highlight, and its caption.
std::pair<const Trace*, std::string> witness_to_draw(const Reachability& found) {
    if (found.assertion && found.assertion->answer.witness) {
        return {&*found.assertion->answer.witness, "shortest path that breaks " + found.assertion->text};
    }
    if (found.find && found.find->answer.witness)
        return {&*found.find->answer.witness, "shortest path to " + found.find->text};
    if (found.verdicts && found.verdicts->deadlock.witness) {
        return {&*found.verdicts->deadlock.witness, "shortest path to a deadlock"};
    }
    return {};
}

}  // namespace

// The edges are found again from the markings, so that a picture of a few states costs no memory for the others.
StateGraph graph_near_start(const Explorer& explorer, const Reachability& found, std::size_t max_states) {
    const CoreNet& net = explorer.net();
    StateGraph graph;
    std::map<Marking, std::uint32_t> numbers;
    const auto add = [&](const Marking& marking) {
        const auto [entry, is_new] = numbers.emplace(marking, graph.states.size());
        if (is_new) graph.states.push_back({.marking = marking});
        return entry->second;
    };
    Marking marking;
    for (StateId state = 0; state < std::min(max_states, explorer.states()); ++state) {
        explorer.read(state, marking);
        add(marking);
    }
    std::set<std::pair<std::uint32_t, TransitionId>> path;
    if (const auto [witness, words] = witness_to_draw(found);
        witness != nullptr && witness->firings.size() <= max_states) {
        graph.path = words;
        std::uint32_t at = 0;
        graph.states[at].on_path = true;
        for (const TransitionId t : witness->firings) {
            path.emplace(at, t);
            net::MarkingRule(net, graph.states[at].marking).fire(t, marking);
            at = add(marking);
            graph.states[at].on_path = true;
        }
    }
    for (std::uint32_t from = 0; from < graph.states.size(); ++from) {
        StateGraph::State& state = graph.states[from];
        const net::MarkingRule rule(net, state.marking);
        const std::vector<TransitionId> firable = rule.firable();
        state.deadlock = firable.empty();
        state.vanishing = !firable.empty() && takes_no_time(net, firable.front());
        for (const TransitionId t : firable) {
            rule.fire(t, marking);
            const auto target = numbers.find(marking);
            state.has_more = state.has_more || target == numbers.end();
            if (target != numbers.end()) graph.edges.push_back({from, target->second, t, path.contains({from, t})});
        }
    }
    return graph;
}

StateGraph graph_of(const CoreNet& net, const Coverability& cover, std::size_t max_states) {
    StateGraph graph{.coverability = true};
    for (std::size_t i = 0; i < std::min(max_states, cover.nodes.size()); ++i) {
        const Coverability::Node& node = cover.nodes[i];
        bool stuck = true;
        for (TransitionId t = 0; stuck && t < net.transitions.size(); ++t) {
            stuck = OmegaMarking(net, node.marking, {}).is_enabled(t) == false;
        }
        graph.states.push_back({.marking = node.marking, .deadlock = stuck, .has_more = !node.expanded && !stuck});
    }
    for (const StateGraph::Edge& edge : cover.edges) {
        if (edge.from >= max_states) continue;
        StateGraph::State& state = graph.states[edge.from];
        state.vanishing = takes_no_time(net, edge.transition);
        state.has_more = state.has_more || edge.to >= max_states;
        if (edge.to < max_states) graph.edges.push_back(edge);
    }
    return graph;
}

}  // namespace pnsim::statespace
