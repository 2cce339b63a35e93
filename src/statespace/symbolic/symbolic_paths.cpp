// Shortest paths in a symbolic state space. A search goes forwards in layers until it meets the goal, and then picks
// one marking from each layer on the way back.
#include <algorithm>
#include <set>

#include "statespace/symbolic/symbolic_space.hpp"

namespace pnsim::statespace::symbolic {

StateId SymbolicSpace::name(Named named) const {
    claim_.take(sizeof(Named) + net().places.size() * sizeof(Tokens));
    named_.push_back(std::move(named));
    return static_cast<StateId>(named_.size() - 1);
}

std::optional<StateId> SymbolicSpace::nearest(Node set) const {
    if (set == empty_set) return std::nullopt;
    if (diagrams_.contains(set, named_[0].marking)) return 0;
    if (const auto known = nearest_.find(set); known != nearest_.end()) return known->second;
    const StateId state = name({.select = [this, set](Node layer) { return diagrams_.intersect(layer, set); }});
    return nearest_[set] = state;
}

Node SymbolicSpace::within_distance(std::size_t distance) const {
    if (within_distance_.empty()) within_distance_.push_back(diagrams_.singleton(named_[0].marking));
    while (within_distance_.size() <= distance) {
        const Node last = within_distance_.back();
        within_distance_.push_back(diagrams_.unite(last, diagrams_.successors(last)));
    }
    return within_distance_[distance];
}

bool SymbolicSpace::can_afford(std::size_t distance) const {
    if (distance < within_distance_.size()) return true;
    Budget& budget = diagrams_.forest().budget();
    const std::uint64_t before = budget.spent();
    const bool is_found =
        steps_for_layers_ > 0 && budget.within(steps_for_layers_, [&] { std::ignore = within_distance(distance); });
    steps_for_layers_ -= std::min(steps_for_layers_, budget.spent() - before);
    return is_found;
}

bool SymbolicSpace::can_afford_path_to(StateId state) const {
    Named& named = named_[state];
    for (; named.select; ++named.distance) {
        if (!can_afford(named.distance)) return false;
        if (named.select(within_distance(named.distance)) != empty_set) break;
    }
    return true;
}

const Marking& SymbolicSpace::marking_of(StateId state) const {
    Named& named = named_[state];
    while (named.select) {
        const Node found = named.select(within_distance(named.distance));
        if (found == empty_set) ++named.distance;
        if (found != empty_set) named = {.marking = diagrams_.any_marking(found)};
    }
    return named.marking;
}

std::optional<Trace> SymbolicSpace::witness_of(StateId state) const {
    if (deep([&] { return can_afford_path_to(state); })) return trace_to(state);
    has_left_out_a_witness_ = true;
    return std::nullopt;
}

void SymbolicSpace::descend(Path& path, std::span<const Node> layers, Node goal) const {
    std::vector<StateId> way{name({.marking = diagrams_.any_marking(goal)})};
    for (std::size_t i = layers.size(); i-- > 0;) {
        const Node sources = before(layers[i], diagrams_.singleton(marking_of(way.back())));
        way.push_back(name({.marking = diagrams_.any_marking(sources)}));
    }
    Marking after;
    for (; !way.empty(); way.pop_back()) {
        const net::MarkingRule rule(net(), marking_of(path.states.back()));
        const std::vector<TransitionId> firable = rule.firable();
        diagrams_.forest().budget().spend(4 * net().transitions.size());
        path.firings.push_back(*std::ranges::find_if(firable, [&](TransitionId t) {
            rule.fire(t, after);
            return after == marking_of(way.back());
        }));
        path.states.push_back(way.back());
    }
}

Path SymbolicSpace::path_to(StateId state) const {
    return deep([&] {
        Path path;
        const Marking& goal = marking_of(state);
        std::size_t distance = 0;
        while (!diagrams_.contains(within_distance(distance), goal)) ++distance;
        if (distance > 0)
            descend(path, std::span(within_distance_).subspan(1, distance - 1), diagrams_.singleton(goal));
        return path;
    });
}

void SymbolicSpace::step_into(Path& path, const States& goal) const {
    deep([&] { return leave_for(path, empty_set, node_of(goal)); });
}

bool SymbolicSpace::leave_for(Path& path, Node through, Node goal) const {
    std::vector<Node> layers;
    for (Node seen = diagrams_.singleton(marking_of(path.states.back()));;) {
        const Node next = diagrams_.successors(seen);
        if (const Node arrived = diagrams_.intersect(next, goal); arrived != empty_set) {
            descend(path, layers, arrived);
            return true;
        }
        const Node more = diagrams_.unite(seen, diagrams_.intersect(next, through));
        if (more == seen) return false;
        layers.push_back(seen = more);
    }
}

bool SymbolicSpace::walk_to(Path& path, const States& through, const States& goal) const {
    if (contains(goal, path.states.back())) return true;
    // Saturation tells far sooner than the layers that there is no way.
    return contains(reaching(through, goal, Endless::no), path.states.back()) &&
           deep([&] { return leave_for(path, node_of(through), node_of(goal)); });
}

// A walk that never ends must repeat itself. Its cycle is then approached and closed by shortest ways.
std::vector<TransitionId> SymbolicSpace::walk_to_cycle(Path& path, const States& within) const {
    return deep([&] {
        const Node allowed = node_of(within);
        const auto here = [&] { return diagrams_.singleton(marking_of(path.states.back())); };
        const auto next_after = [&](Node state) {
            return diagrams_.singleton(
                diagrams_.any_marking(diagrams_.intersect(diagrams_.successors(state), allowed)));
        };
        const Node start = here();
        if (diagrams_.intersect(diagrams_.successors(start), diagrams_.reaching(allowed, start)) == empty_set) {
            Node state = start;
            for (std::set<Node> seen; seen.insert(state).second;) state = next_after(state);
            Node cycle = state;
            for (Node other = next_after(state); other != state; other = next_after(other))
                cycle = diagrams_.unite(cycle, other);
            leave_for(path, allowed, cycle);
        }
        Path loop{.states = {path.states.back()}};
        leave_for(loop, allowed, here());
        return loop.firings;
    });
}

Trace SymbolicSpace::trace_along(const Path& path) const {
    return {.firings = path.firings, .marking = *deep([&] { return &marking_of(path.states.back()); })};
}

}  // namespace pnsim::statespace::symbolic
