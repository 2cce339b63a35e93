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
    for (const Reachability::Formula& formula : found.formulas) {
        if (!formula.answer.witness || !formula.loop.empty()) continue;
        return {&*formula.answer.witness,
                (formula.answer.holds == true ? "path that shows " : "path that breaks ") + formula.text};
    }
    if (found.verdicts && found.verdicts->deadlock.witness) {
        return {&*found.verdicts->deadlock.witness, "shortest path to a deadlock"};
    }
    return {};
}

/// Gathers the markings to draw, and the edges between them.
class GraphExcerpt {
public:
    explicit GraphExcerpt(const ListedSpace& space) : space_(space), net_(space.net()) {}

    StateGraph take(const Reachability& found, std::size_t max_states) {
        for (StateId state = 0; state < space_.states() && graph_.states.size() < max_states; ++state) {
            if (space_.marking_number(state) < graph_.states.size()) continue;
            space_.read(state, marking_);
            add_marking(space_.marking_number(state));
        }
        const auto [witness, words] = witness_to_draw(found);
        if (witness != nullptr && witness->firings.size() <= max_states) {
            graph_.path = words;
            add_path(*witness);
        }
        const std::vector<std::set<TransitionId>> possible = firings_in_time();
        for (std::uint32_t from = 0; from < graph_.states.size(); ++from)
            add_edges(from, possible.empty() ? nullptr : &possible[from]);
        return std::move(graph_);
    }

private:
    std::uint32_t add_marking(std::uint64_t number) {
        const auto [entry, is_new] = indices_.emplace(marking_, graph_.states.size());
        if (is_new) graph_.states.push_back({.marking = marking_, .number = number});
        if (is_new) graph_.states.back().is_final = space_.is_final(marking_);
        return entry->second;
    }

    void add_path(const Trace& witness) {
        std::uint32_t at = 0;
        graph_.states[at].on_path = true;
        for (std::size_t i = 0; i < witness.firings.size(); ++i) {
            path_.emplace(at, witness.firings[i]);
            net::MarkingRule(net_, graph_.states[at].marking).fire(witness.firings[i], marking_);
            at = add_marking(witness.states[i + 1]);
            graph_.states[at].on_path = true;
        }
    }

    /// For each marking to draw, what fires in any of its state classes. It is empty if the states are markings.
    [[nodiscard]] std::vector<std::set<TransitionId>> firings_in_time() const {
        if (space_.preserves_branching()) return {};
        std::map<std::uint64_t, std::size_t> drawn;
        for (std::size_t i = 0; i < graph_.states.size(); ++i) drawn[graph_.states[i].number] = i;
        std::vector<std::set<TransitionId>> possible(graph_.states.size());
        for (StateId state = 0; state < space_.edges().sources; ++state) {
            const auto entry = drawn.find(space_.marking_number(state));
            if (entry == drawn.end()) continue;
            for (const TransitionId t : space_.firings(state)) possible[entry->second].insert(t);
        }
        return possible;
    }

    // The edges are found again from the markings, so that a picture of a few states costs no memory for the others.
    void add_edges(std::uint32_t from, const std::set<TransitionId>* possible) {
        StateGraph::State& state = graph_.states[from];
        const net::MarkingRule rule(net_, state.marking);
        const std::vector<TransitionId> firable = rule.firable();
        state.deadlock = firable.empty() && !state.is_final;
        state.vanishing = !firable.empty() && takes_no_time(net_, firable.front());
        for (const TransitionId t : firable) {
            if (possible != nullptr && !possible->contains(t)) {
                state.has_more = state.has_more || !space_.is_complete();
                continue;
            }
            rule.fire(t, marking_);
            const auto target = indices_.find(marking_);
            state.has_more = state.has_more || target == indices_.end();
            if (target != indices_.end()) graph_.edges.push_back({from, target->second, t, path_.contains({from, t})});
        }
    }

    const ListedSpace& space_;
    const CoreNet& net_;
    StateGraph graph_;
    Marking marking_;
    std::map<Marking, std::uint32_t> indices_;
    std::set<std::pair<std::uint32_t, TransitionId>> path_;
};

}  // namespace

StateGraph graph_near_start(const ListedSpace& space, const Reachability& found, std::size_t max_states) {
    return GraphExcerpt(space).take(found, max_states);
}

StateGraph graph_of(const CoreNet& net, const Coverability& cover, std::size_t max_states) {
    StateGraph graph{.coverability = true};
    for (std::size_t i = 0; i < std::min(max_states, cover.nodes.size()); ++i) {
        const Coverability::Node& node = cover.nodes[i];
        bool stuck = true;
        for (TransitionId t = 0; stuck && t < net.transitions.size(); ++t) {
            stuck = OmegaMarking(net, node.marking, {}).is_enabled(t) == false;
        }
        graph.states.push_back(
            {.marking = node.marking, .deadlock = stuck, .has_more = !node.expanded && !stuck, .number = i});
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
