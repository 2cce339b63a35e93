// Labels a drawing of the reachability graph with the chain's rates and long-run probabilities.
#include <algorithm>
#include <map>

#include "markov/solver.hpp"

namespace pnsim {
namespace {

using namespace markov;

bool is_one_marking(const StateGraph::State& state) { return std::ranges::count(state.marking, omega) == 0; }

std::optional<double> rate_from(const CoreNet& net, const Marking& marking, TransitionId id) {
    const net::Transition& transition = net.transitions[id];
    if (transition.is_timed() && !is_exponential(transition.delay.law)) return std::nullopt;
    if (transition.is_timed()) return rate_or_weight_of(net, id, marking);
    double weights = 0;
    for (const TransitionId t : net::MarkingRule(net, marking).firable()) weights += rate_or_weight_of(net, t, marking);
    return rate_or_weight_of(net, id, marking) / weights;
}

}  // namespace

void add_rates(const Net& net, const SearchLimits& limits, Reachability& found) {
    const CompiledNet compiled = net::compile(net);
    std::map<Marking, double> shares;
    for (const StateGraph::State& state : found.graph.states) shares[state.marking] = 0;
    bool has_counters = false;
    const Results results =
        solve_compiled(compiled, {.limits = limits}, [&](const Ctmc& chain, const SojournTimes& solved) {
            has_counters = std::ranges::count(chain.markov.dropped, true) > 0;
            for (auto& entry : shares) entry.second = 0;
            for (StateId state = 0; state < chain.size(); ++state) {
                Marking marking = chain.marking(state);
                marking.resize(compiled.places.size());  // without the phases
                const auto drawn = shares.find(marking);
                if (drawn == shares.end() || !chain.takes_time(state)) continue;
                drawn->second += (solved.finite ? solved.best.at_end : solved.best.time)[state];
            }
        });
    const bool settles = !results.partial && results.outcome != Outcome::unstable && !has_counters;
    if (!settles)
        found.notes.emplace_back("The markings have no long-run probabilities to show; pnsim solve says why.");
    for (StateGraph::State& state : found.graph.states) {
        if (settles && is_one_marking(state) && !state.vanishing) state.probability = shares[state.marking];
    }
    for (StateGraph::Edge& edge : found.graph.edges) {
        const StateGraph::State& from = found.graph.states[edge.from];
        if (is_one_marking(from)) edge.rate = rate_from(compiled, from.marking, edge.transition);
    }
}

}  // namespace pnsim
