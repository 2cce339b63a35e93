// Tests the graph of a net for each class, in time that grows little faster than its arcs.
#include "net/structure/net_classes.hpp"

#include <algorithm>
#include <set>

#include "support/graph_search.hpp"

namespace pnsim::net {
namespace {

enum class Along : std::uint8_t { forwards, backwards, both_ways };

/// The vertices are the places, and then the transitions.
bool reaches_every_node(const OrdinaryArcs& arcs, std::size_t start, Along along) {
    const std::size_t nodes = arcs.places.size() + arcs.transitions.size();
    if (nodes == 0) return true;
    std::vector<BreadthFirstSearch::Edge> edges;
    const auto add = [&](std::size_t from, std::size_t to) {
        if (along != Along::backwards) edges.emplace_back(from, to);
        if (along != Along::forwards) edges.emplace_back(to, from);
    };
    for (std::size_t p = 0; p < arcs.places.size(); ++p) {
        for (const TransitionId t : arcs.places.presets[p]) add(arcs.places.size() + t, p);
        for (const TransitionId t : arcs.places.postsets[p]) add(p, arcs.places.size() + t);
    }
    return BreadthFirstSearch(nodes, edges).from({start}).size() == nodes;
}

std::optional<PlaceId> the_only_empty(const std::vector<std::vector<std::uint32_t>>& lists) {
    const auto is_empty = [](const auto& list) { return list.empty(); };
    if (std::ranges::count_if(lists, is_empty) != 1) return std::nullopt;
    return static_cast<PlaceId>(std::ranges::find_if(lists, is_empty) - lists.begin());
}

/// Whether the postsets of each transition's input places, from the smallest up, are each `related` to the next. Both
/// relations that are asked about are transitive, so neighbours are enough.
template <class Related>
bool are_rivals_related(const OrdinaryArcs& arcs, const Related& related) {
    const auto& postsets = arcs.places.postsets;
    std::set<std::pair<PlaceId, PlaceId>> compared;
    for (std::vector<PlaceId> inputs : arcs.transitions.presets) {
        std::ranges::stable_sort(inputs, {}, [&](PlaceId p) { return postsets[p].size(); });
        for (std::size_t i = 1; i < inputs.size(); ++i) {
            const bool is_new = compared.emplace(inputs[i - 1], inputs[i]).second;
            if (is_new && !related(postsets[inputs[i - 1]], postsets[inputs[i]])) return false;
        }
    }
    return true;
}

}  // namespace

std::optional<WorkflowEnds> workflow_ends(const OrdinaryArcs& arcs) {
    const std::optional<PlaceId> source = the_only_empty(arcs.places.presets);
    const std::optional<PlaceId> sink = the_only_empty(arcs.places.postsets);
    if (!source || !sink || source == sink || !reaches_every_node(arcs, *source, Along::forwards) ||
        !reaches_every_node(arcs, *sink, Along::backwards)) {
        return std::nullopt;
    }
    return WorkflowEnds{*source, *sink};
}

bool is_ordinary(const OrdinaryArcs& arcs) {
    const auto is_single = [](const OrdinaryArcs::Weights& arc) { return arc.pre <= 1 && arc.change <= 1 - arc.pre; };
    return !arcs.has_varying_weights &&
           std::ranges::all_of(arcs.weights, [&](const auto& own) { return std::ranges::all_of(own, is_single); });
}

bool is_pure(const OrdinaryArcs& arcs) {
    for (std::size_t t = 0; t < arcs.transitions.size(); ++t) {
        const auto is_output = [&](PlaceId p) { return std::ranges::binary_search(arcs.transitions.postsets[t], p); };
        if (std::ranges::any_of(arcs.transitions.presets[t], is_output)) return false;
    }
    return true;
}

bool is_connected(const OrdinaryArcs& arcs) { return reaches_every_node(arcs, 0, Along::both_ways); }

bool is_strongly_connected(const OrdinaryArcs& arcs) {
    return reaches_every_node(arcs, 0, Along::forwards) && reaches_every_node(arcs, 0, Along::backwards);
}

bool has_one_arc_in_and_out(const Adjacency& nodes) {
    const auto is_one = [](const auto& list) { return list.size() == 1; };
    return std::ranges::all_of(nodes.presets, is_one) && std::ranges::all_of(nodes.postsets, is_one);
}

bool is_free_choice(const OrdinaryArcs& arcs) {
    return are_rivals_related(arcs, [](const auto& /*smaller*/, const auto& larger) { return larger.size() == 1; });
}

bool is_extended_free_choice(const OrdinaryArcs& arcs) { return are_rivals_related(arcs, std::equal_to{}); }

bool is_asymmetric_choice(const OrdinaryArcs& arcs) {
    return are_rivals_related(arcs, [](const auto& smaller, const auto& larger) {
        return std::ranges::all_of(smaller, [&](TransitionId t) { return std::ranges::binary_search(larger, t); });
    });
}

}  // namespace pnsim::net
