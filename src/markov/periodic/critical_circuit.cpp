// Finds the greatest cycle ratio by Howard's policy iteration, from Boost.Graph.
#include "markov/periodic/critical_circuit.hpp"

#include <algorithm>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/howard_cycle_ratio.hpp>
#include <cmath>
#include <map>

namespace pnsim::markov {
namespace {

/// A place, as an edge from the transition that fills it to the one that empties it.
struct Link {
    double delay = 0;  ///< of the transition that it leads to
    double tokens = 0;
};
using EventGraph = boost::adjacency_list<boost::vecS, boost::vecS, boost::directedS, boost::no_property, Link>;

/// Boost's own tolerance would pass over a circuit that is half a percent slower.
struct Tolerance : boost::mcr_float<> {
    static double epsilon() { return -1e-11; }
};

bool belongs_in_a_marked_graph(const net::Transition& transition) {
    bool is_plain = transition.variable_tests.empty() && transition.when_full == WhenFull::wait;
    transition.for_each_formula([&](const net::Formula& formula) { is_plain = is_plain && formula.is_constant(); });
    return is_plain && std::ranges::all_of(transition.effects, [](const net::ArcEffect& effect) {
               return effect.is_constant() && effect.pre.fixed <= 1 && effect.post.fixed <= 1;
           });
}

/// Builds the graph of the transitions that keep firing. A limit on a place is a place of free room that runs the other
/// way, and a number of servers is a loop with that many tokens. Returns false if the net is not a marked graph.
bool add_links(const CompiledNet& net, const Rewards& rewards, double unit, EventGraph& graph) {
    const auto fillers = net.transitions_by_place([](const net::ArcEffect& effect) { return !effect.post.is(0); });
    const auto takers = net.transitions_by_place(&net::ArcEffect::takes);
    const auto link = [&](TransitionId from, TransitionId to, Tokens tokens) {
        if (rewards.transitions[from].firings.value == 0 || rewards.transitions[to].firings.value == 0) return;
        const net::Transition& head = net.transitions[to];
        const double delay = head.is_timed() ? head.delay.values[0].constant() / head.speed.constant() : 0;
        boost::add_edge(from, to, Link{delay / unit, static_cast<double>(tokens)}, graph);
    };
    for (TransitionId t = 0; t < net.transitions.size(); ++t) {
        const net::Transition& own = net.transitions[t];
        if (!belongs_in_a_marked_graph(own)) return false;
        std::vector<net::Test> tests = own.tests;
        tests.insert(tests.end(), own.room.begin(), own.room.end());
        for (const auto& [place, low, high] : tests) {
            const bool has_limit = high < net::unlimited;
            if (fillers[place].size() > 1 || takers[place].size() > 1 || low > 1) return false;
            if ((low == 1 && takers[place] != std::vector{t}) || (has_limit && fillers[place] != std::vector{t}))
                return false;
            if (low == 1 && !fillers[place].empty()) link(fillers[place].front(), t, net.places[place].initial);
            if (has_limit && !takers[place].empty())
                link(takers[place].front(), t, std::max<Tokens>(0, high + 1 - net.places[place].initial));
        }
        const Tokens servers = own.takes_tokens() ? own.servers.fixed : 1;
        if (own.is_timed() && own.servers.is_constant() && servers < net::unlimited) link(t, t, servers);
    }
    return true;
}

}  // namespace

std::vector<std::string> critical_circuit_of(const CompiledNet& net, const Rewards& rewards) {
    double slowest = 0;
    for (const Rewards::Transition& one : rewards.transitions) {
        if (one.firings.value > 0) slowest = std::max(slowest, rewards.time.value / one.firings.value);
    }
    EventGraph graph(net.transitions.size());
    if (!add_links(net, rewards, slowest, graph) || boost::num_edges(graph) == 0) return {};
    std::vector<boost::graph_traits<EventGraph>::edge_descriptor> edges;
    const double ratio =
        boost::maximum_cycle_ratio(graph, boost::get(boost::vertex_index, graph), boost::get(&Link::delay, graph),
                                   boost::get(&Link::tokens, graph), &edges, Tolerance{});
    if (edges.empty() || !(std::abs(ratio - 1) < 1e-9)) return {};
    std::map<std::size_t, std::size_t> next;
    for (const auto& edge : edges) next[boost::source(edge, graph)] = boost::target(edge, graph);
    std::vector<std::string> names;
    std::size_t at = next.begin()->first;
    for (std::size_t i = 0; i < next.size(); ++i, at = next[at]) {
        // The parts of a hold have one name.
        const std::string& name = net.transitions[at].name;
        if (names.empty() || names.back() != name) names.push_back(name);
    }
    if (names.size() > 1 && names.back() == names.front()) names.pop_back();
    return names;
}

}  // namespace pnsim::markov
