// The graphs that embedding programs get, and the library's own wrappers of Boost.Graph, against known answers.
#include "pnsim/boost_graph.hpp"

#include <boost/graph/strong_components.hpp>
#include <boost/graph/topological_sort.hpp>

#include "support/disjoint_sets.hpp"
#include "support/graph_search.hpp"
#include "support/sketch.hpp"

namespace pnsim::test {
namespace {

template <class Graph>
std::size_t strong_component_count(const Graph& graph) {
    std::vector<std::size_t> component(num_vertices(graph));
    return boost::strong_components(
        graph, boost::make_iterator_property_map(component.begin(), get(boost::vertex_index, graph)));
}

/// Each switch can be turned on and, if it is reversible, off again. The reachability graph is a hypercube.
Sketch independent_switches(int count, bool reversible) {
    Sketch net;
    for (int i = 0; i < count; ++i) {
        const std::string tag = std::to_string(i);
        net.place("off" + tag, 1).transition("set" + tag, "off" + tag, "on" + tag);
        if (reversible) net.transition("clear" + tag, "on" + tag, "off" + tag);
    }
    return net;
}

TEST(BoostGraph, TheNetHasAnEdgeForEachArc) {
    Sketch net;
    net.parameter("n", "3").place("in", {{"tokens", "2 * n"}});
    net.transition("t", "in*n !stop ?key ~bin", "out*#in");
    const NetGraph graph = net_graph(net);
    EXPECT_EQ(graph[boost::graph_bundle].places, 5U);
    EXPECT_EQ(graph[0].tokens, 6);
    EXPECT_FALSE(graph[5].is_place);
    std::map<std::string, std::pair<ArcKind, std::optional<Tokens>>> arcs;
    for (const auto edge : boost::make_iterator_range(edges(graph)))
        arcs[graph[source(edge, graph)].name + ">" + graph[target(edge, graph)].name] = {graph[edge].kind,
                                                                                         graph[edge].weight};
    const decltype(arcs) expected{{"in>t", {ArcKind::input, 3}},
                                  {"stop>t", {ArcKind::inhibitor, 1}},
                                  {"key>t", {ArcKind::read, 1}},
                                  {"bin>t", {ArcKind::reset, std::nullopt}},
                                  {"t>out", {ArcKind::output, std::nullopt}}};
    EXPECT_EQ(arcs, expected);
    EXPECT_EQ(strong_component_count(net_graph(independent_switches(4, true))), 4U);
}

TEST(BoostGraph, IndependentSwitchesMakeAHypercube) {
    const ReachabilityGraph both_ways = reachability_graph(independent_switches(6, true));
    EXPECT_EQ(num_vertices(both_ways), 64U);
    EXPECT_EQ(num_edges(both_ways), 6U * 64);
    EXPECT_EQ(strong_component_count(both_ways), 1U);

    const ReachabilityGraph one_way = reachability_graph(independent_switches(6, false));
    EXPECT_EQ(num_edges(one_way), 6U * 32);
    std::vector<std::size_t> last_first;
    boost::topological_sort(one_way, std::back_inserter(last_first));
    EXPECT_EQ(last_first.back(), 0U);
    EXPECT_EQ(in_degree(last_first.front(), one_way), 6U);
    const NodeNames& names = one_way[boost::graph_bundle];
    for (const auto edge : boost::make_iterator_range(edges(one_way))) {
        const std::string tag = names.transitions[one_way[edge].transition].substr(3);
        std::vector<Tokens> marking = one_way[source(edge, one_way)].marking;
        --marking[std::ranges::find(names.places, "off" + tag) - names.places.begin()];
        ++marking[std::ranges::find(names.places, "on" + tag) - names.places.begin()];
        EXPECT_EQ(one_way[target(edge, one_way)].marking, marking);
    }
}

TEST(BoostGraph, KeepsParallelFiringsAndObeysPriorities) {
    Sketch net;
    net.place("p", 1).transition("low", "p", "q").transition("high", "p", "q", {{"priority", "5"}});
    EXPECT_EQ(num_edges(reachability_graph(net)), 1U);
    EXPECT_EQ(num_edges(reachability_graph(net, {.plain = true})), 2U);
}

TEST(BoostGraph, RefusesToGiveAPartOfTheReachabilityGraph) {
    const auto refusal_under = [](const Net& net, const SearchLimits& limits) {
        return refusal([&] { std::ignore = reachability_graph(net, {.limits = limits}); });
    };
    const Sketch cube = independent_switches(10, true);
    EXPECT_THAT(refusal_under(service_cycle(0.5), {}), says("unbounded"));
    EXPECT_THAT(refusal_under(cube, {.most_states = 1023}), says("limit on states"));
    EXPECT_EQ(refusal_under(cube, {.most_states = 1024}), "no error");
    EXPECT_THAT(refusal_under(cube, {.most_bytes = 1'000'000}), says("limit on memory"));
    std::stop_source stopper;
    stopper.request_stop();
    EXPECT_THAT(refusal_under(cube, {.stop = stopper.get_token()}), says("stopped"));
}

TEST(BreadthFirstSearch, FollowsEdgesInOrderAndReachesEachVertexOnce) {
    const std::vector<BreadthFirstSearch::Edge> arrows{{3, 1}, {0, 3}, {5, 0}, {0, 2}, {1, 0}, {5, 4}};
    BreadthFirstSearch search(6, arrows);
    EXPECT_THAT(search.from({0}), testing::ElementsAre(0, 3, 2, 1));
    EXPECT_FALSE(search.has_reached(4));
    EXPECT_THAT(search.from({2, 5}), testing::ElementsAre(5, 4));
    EXPECT_TRUE(BreadthFirstSearch(0, {}).from({}).empty());
}

TEST(DisjointSets, UnitesOnlySetsThatAreApart) {
    DisjointSets sets(4);
    EXPECT_TRUE(sets.unite(0, 1));
    EXPECT_TRUE(sets.unite(2, 1));
    EXPECT_FALSE(sets.unite(0, 2));
    EXPECT_NE(sets.find(3), sets.find(0));
}

}  // namespace
}  // namespace pnsim::test
