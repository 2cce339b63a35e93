#include "formats/pnml/firing_rounds.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

#include "model/names.hpp"
#include "pnsim/model/settings.hpp"
#include "support/graph_search.hpp"

namespace pnsim::formats {
namespace {

/// What one arc asks of a place before its transition may start.
struct Need {
    std::size_t place = 0;
    ArcKind kind = ArcKind::input;
    std::string weight;

    auto operator<=>(const Need&) const = default;
};

struct Conflicts {
    std::vector<std::vector<Need>> needs;  ///< by transition
    std::vector<bool> is_confused;         ///< the transition has a rival that needs other tokens than it does

    explicit Conflicts(const Net& net) : needs(net.transitions.size()), is_confused(net.transitions.size()) {
        std::vector<std::vector<std::size_t>> users(net.places.size());
        std::vector<bool> is_taken_from(net.places.size());
        for (const Arc& arc : net.arcs) {
            if (arc.kind == ArcKind::output || arc.kind == ArcKind::reset) continue;
            needs[arc.transition].push_back({arc.place, arc.kind, arc.weight ? arc.weight->text() : "1"});
            users[arc.place].push_back(arc.transition);
            if (arc.kind == ArcKind::input) is_taken_from[arc.place] = true;
        }
        for (std::vector<Need>& of_one : needs) std::sort(of_one.begin(), of_one.end());
        for (std::size_t p = 0; p < users.size(); ++p) {
            const auto is_like_first = [&](std::size_t t) { return needs[t] == needs[users[p].front()]; };
            if (!is_taken_from[p] || std::ranges::all_of(users[p], is_like_first)) continue;
            for (const std::size_t t : users[p]) is_confused[t] = true;
        }
    }
};

/// Which transitions must keep to the rounds.
struct RoundPlan {
    std::vector<bool> starts_in_turn;
    std::vector<bool> ends_in_turn;  ///< those of delay 0 whose tokens can reach a confused transition in no time
    bool has_ties = false;           ///< constant delays may bring such tokens at one instant

    RoundPlan(const Net& net, const Conflicts& conflicts)
        : starts_in_turn(net.transitions.size()), ends_in_turn(net.transitions.size()) {
        // Search backward from the confused transitions, through the places that they need and the immediate
        // transitions that fill those. The places are the vertices after the transitions.
        const std::size_t count = net.transitions.size();
        std::vector<BreadthFirstSearch::Edge> edges;
        std::vector<std::size_t> confused;
        for (std::size_t t = 0; t < count; ++t) {
            if (conflicts.is_confused[t]) confused.push_back(t);
            for (const Need& need : conflicts.needs[t]) edges.emplace_back(t, count + need.place);
        }
        for (const Arc& arc : net.arcs) {
            if (arc.kind == ArcKind::output && !net.transitions[arc.transition].delay)
                edges.emplace_back(count + arc.place, arc.transition);
        }
        BreadthFirstSearch search(count + net.places.size(), edges);
        std::vector<bool> is_needed_in_turn(net.places.size());
        for (const std::size_t t : search.from(confused)) {
            if (t >= count) continue;
            starts_in_turn[t] = true;
            for (const Need& need : conflicts.needs[t]) {
                if (need.kind == ArcKind::input) is_needed_in_turn[need.place] = true;
            }
        }
        for (const Arc& arc : net.arcs) {
            if (arc.kind != ArcKind::output || !search.has_reached(count + arc.place)) continue;
            const std::optional<Expression>& delay = net.transitions[arc.transition].delay;
            if (!delay) ends_in_turn[arc.transition] = true;
            if (delay && delay->syntax().back().kind != Term::Kind::call) has_ties = true;
        }
        // A rival that could start out of turn would win whatever its priority.
        for (std::size_t t = 0; t < starts_in_turn.size(); ++t) {
            const auto is_in_turn = [&](const Need& need) { return is_needed_in_turn[need.place]; };
            if (std::ranges::any_of(conflicts.needs[t], is_in_turn)) starts_in_turn[t] = true;
        }
    }
};

template <class SomeNode>
std::size_t add_named_node(std::vector<SomeNode>& nodes, const std::string& id, const SourcePosition& position) {
    nodes.push_back({{.id = id, .position = position}});
    return nodes.size() - 1;
}

std::string enabling_condition(const Transition& transition, const std::vector<Need>& needs, const Names& places) {
    std::vector<std::string> parts;
    if (transition.guard) parts.push_back("(" + transition.guard->text() + ")");
    for (const Need& need : needs) {
        parts.push_back(fmt::format("#{} {} {}", name_in_expression(places.shown()[need.place]),
                                    need.kind == ArcKind::inhibitor ? "<" : ">=", need.weight));
    }
    return parts.empty() ? "true" : fmt::format("{}", fmt::join(parts, " and "));
}

/// Gives each such transition a place for its firings under way, and moves its output arcs to a transition that ends
/// them.
void split_at_the_end(Net& net, const std::vector<bool>& chosen) {
    const Names names(net.transitions);
    const std::size_t arc_count = net.arcs.size();
    std::vector<std::size_t> ends(chosen.size());
    for (std::size_t t = 0; t < chosen.size(); ++t) {
        if (!chosen[t]) continue;
        const SourcePosition position = net.transitions[t].position;
        const std::size_t started = add_named_node(net.places, names.shown()[t] + ".started", position);
        ends[t] = add_named_node(net.transitions, names.shown()[t] + ".end", position);
        set(net.transitions.back(), "guard", "#round.ending > 0", position);
        net.arcs.insert(net.arcs.end(), {{ArcKind::output, started, t}, {ArcKind::input, started, ends[t]}});
    }
    for (std::size_t a = 0; a < arc_count; ++a) {
        Arc& arc = net.arcs[a];
        if (arc.kind == ArcKind::output && chosen[arc.transition]) arc.transition = ends[arc.transition];
    }
}

/// One token moves between the two halves of a round, each time when nothing else is left to fire at that instant.
void add_round_cycle(Net& net, const std::string& any_can_start, bool has_ties) {
    constexpr const char* last = "-3e9";  // below every priority that PetriObjModel's integers can hold
    const std::size_t ending = add_named_node(net.places, "round.ending", net.position);
    set(net.places.back(), "tokens", "1", net.position);
    const std::size_t starting = add_named_node(net.places, "round.starting", net.position);
    const std::size_t open = add_named_node(net.transitions, "round.open", net.position);
    set(net.transitions.back(), "guard", any_can_start, net.position);
    set(net.transitions.back(), "priority", last, net.position);
    // As a timed transition it also waits for the other clocks that run out at this instant.
    if (has_ties) set(net.transitions.back(), "delay", "0", net.position);
    const std::size_t close = add_named_node(net.transitions, "round.close", net.position);
    set(net.transitions.back(), "priority", last, net.position);
    net.arcs.insert(net.arcs.end(), {{ArcKind::input, ending, open},
                                     {ArcKind::output, starting, open},
                                     {ArcKind::input, starting, close},
                                     {ArcKind::output, ending, close}});
}

}  // namespace

std::vector<std::vector<std::size_t>> free_choices(const Net& net) {
    const Conflicts conflicts(net);
    std::map<std::vector<Need>, std::vector<std::size_t>> by_needs;
    for (std::size_t t = 0; t < net.transitions.size(); ++t) {
        const bool takes = std::ranges::count(conflicts.needs[t], ArcKind::input, &Need::kind) > 0;
        if (takes && !conflicts.is_confused[t]) by_needs[conflicts.needs[t]].push_back(t);
    }
    std::vector<std::vector<std::size_t>> choices;
    for (auto& [needs, rivals] : by_needs) {
        if (rivals.size() > 1) choices.push_back(std::move(rivals));
    }
    return choices;
}

bool fire_in_rounds(Net& net) {
    const Conflicts conflicts(net);
    const RoundPlan plan(net, conflicts);
    if (!plan.has_ties && std::ranges::count(plan.ends_in_turn, true) == 0) return false;
    const Names places(net.places);
    std::vector<std::string> conditions;
    for (std::size_t t = 0; t < net.transitions.size(); ++t) {
        if (!plan.starts_in_turn[t]) continue;
        Transition& transition = net.transitions[t];
        conditions.push_back(enabling_condition(transition, conflicts.needs[t], places));
        const std::string own = transition.guard ? " and (" + transition.guard->text() + ")" : "";
        set(transition, "guard", "#round.starting > 0" + own, transition.position);
    }
    split_at_the_end(net, plan.ends_in_turn);
    add_round_cycle(net, fmt::format("{}", fmt::join(conditions, " or ")), plan.has_ties);
    return true;
}

}  // namespace pnsim::formats
