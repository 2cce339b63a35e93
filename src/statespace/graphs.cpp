// Lists the vertices and edges of a net and of its reachability graph, for embedding programs.
#include "pnsim/analysis/graphs.hpp"

#include "net/expression/scope.hpp"
#include "net/semantics/compiled_net.hpp"
#include "pnsim/net/flatten.hpp"
#include "statespace/explicit/explorer.hpp"
#include "statespace/untimed.hpp"
#include "support/memory_limit.hpp"

namespace pnsim {
namespace {

std::optional<Tokens> constant_weight(const Arc& arc, net::Scope& scope) {
    if (arc.kind == ArcKind::reset) return std::nullopt;
    if (!arc.weight) return 1;
    const net::Formula weight = scope.compile(*arc.weight, {.state = true, .tokens = true, .unknown = true});
    return weight.is_constant() ? net::as_tokens(weight.constant()) : std::nullopt;
}

void require_whole_graph(const Net& net, Cutoff cutoff) {
    switch (cutoff) {
        case Cutoff::none: return;
        case Cutoff::unbounded:
            throw Error(net.position, "the net is unbounded, so its reachability graph is infinite",
                        "Give its places capacities");
        case Cutoff::timing:
        case Cutoff::interrupted: throw Error(net.position, "the search was stopped before the graph was whole");
        case Cutoff::states:
        case Cutoff::memory:
            throw Error(net.position,
                        std::string("the whole reachability graph exceeds the limit on ") +
                            (cutoff == Cutoff::states ? "states" : "memory"),
                        "Raise the limit, or make the net smaller");
    }
}

/// Estimates the memory that the edge list and a Boost graph made from it take together.
double bytes_of_graph(const Reachability& counted) {
    constexpr std::size_t bytes_per_vertex = 160;
    constexpr double bytes_per_edge = 130;
    const auto vertex = static_cast<double>(bytes_per_vertex + counted.places.size() * sizeof(Tokens));
    return static_cast<double>(counted.states) * vertex + static_cast<double>(counted.edges) * bytes_per_edge;
}

}  // namespace

EdgeList<NetVertex, NetEdge, NetSize> net_edge_list(const Net& net) {
    const Flat flat(net);
    const Net& model = flat.net();
    const net::CoreNet compiled = statespace::compile_plain(model);
    EdgeList<NetVertex, NetEdge, NetSize> graph{.data = {model.places.size(), model.transitions.size()}};
    for (std::size_t p = 0; p < model.places.size(); ++p)
        graph.vertices.push_back({compiled.place_names.shown()[p], true, compiled.places[p].initial});
    for (const std::string& name : compiled.transition_names.shown()) graph.vertices.push_back({name});
    net::Scope scope(model, compiled.place_names);
    for (const Arc& arc : model.arcs) {
        graph.edges.push_back(
            {arc.place, model.places.size() + arc.transition, {arc.kind, constant_weight(arc, scope)}});
        if (arc.kind == ArcKind::output) std::swap(graph.edges.back().source, graph.edges.back().target);
    }
    return graph;
}

// The first search only counts, in a few bytes a state, so that a graph that is too large is refused before it is
// built.
EdgeList<MarkingVertex, FiringEdge, NodeNames> reachability_edge_list(const Net& net, const GraphOptions& options) {
    const Flat flat(net);
    Reachability counted = reach(flat.net(), {.plain = options.plain,
                                              .count_only = true,
                                              .limits = options.limits,
                                              .untimed = true,
                                              .method = SearchMethod::explicit_search});
    require_whole_graph(net, counted.cutoff);
    const std::uint64_t max_bytes = options.limits.most_bytes.value_or(default_memory_limit());
    if (bytes_of_graph(counted) > static_cast<double>(max_bytes)) require_whole_graph(net, Cutoff::memory);

    const net::CoreNet compiled = options.plain ? statespace::compile_plain(flat.net()) : net::compile_core(flat.net());
    statespace::Explorer explorer(compiled, statespace::Keep::targets, options.limits);
    require_whole_graph(net, explorer.run());
    EdgeList<MarkingVertex, FiringEdge, NodeNames> graph{
        .data = {std::move(counted.places), std::move(counted.transitions)}};
    graph.vertices.resize(explorer.states());
    graph.edges.reserve(explorer.edges());
    statespace::Successors scratch;
    for (statespace::StateId state = 0; state < explorer.states(); ++state) {
        explorer.read(state, graph.vertices[state].marking);
        const std::span<const statespace::StateId> targets = explorer.targets(state);
        const std::span<const net::TransitionId> fired = explorer.firable(state, scratch);
        for (std::size_t i = 0; i < targets.size(); ++i) graph.edges.push_back({state, targets[i], {fired[i]}});
    }
    return graph;
}

}  // namespace pnsim
