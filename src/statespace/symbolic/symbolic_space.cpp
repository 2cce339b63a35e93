// The sets and the bounds of a symbolic state space.
#include "statespace/symbolic/symbolic_space.hpp"

#include <algorithm>
#include <numeric>

#include "net/expression/code.hpp"
#include "statespace/symbolic/conditions.hpp"
#include "statespace/symbolic/counting.hpp"

namespace pnsim::statespace::symbolic {
namespace {

/// Tests that each place has at least the tokens of the marking or, with `exactly`, just those.
Event box_of(const Marking& marking, bool exactly) {
    Event box;
    for (PlaceId p = 0; p < marking.size(); ++p) {
        if (exactly || marking[p] > 0) box.touches.push_back({p, marking[p], exactly ? marking[p] : net::unlimited});
    }
    return box;
}

}  // namespace

SymbolicSpace::SymbolicSpace(std::unique_ptr<Reached> reached, const FinalMarkings* finals)
    : reached_(std::move(reached)),
      diagrams_(reached_->diagrams),
      all_(reached_->markings),
      finals_(finals),
      claim_(diagrams_.forest().budget()),
      named_{{.marking = diagrams_.encoding().initial}} {}

const Marking& SymbolicSpace::most() const {
    if (!most_) most_ = most_tokens(*reached_);
    return *most_;
}

Node SymbolicSpace::dead_set() const {
    if (!dead_) dead_ = dead_markings(*reached_);
    return *dead_;
}

// NOLINTBEGIN(misc-no-recursion): a condition may ask whether a state is final, but that of the final states may not.
Node SymbolicSpace::final_set() const {
    if (finals_ == nullptr) return empty_set;
    if (final_) return *final_;
    std::vector<Event> listed;
    for (const Marking& marking : finals_->listed) listed.push_back(box_of(marking, true));
    final_ = finals_->condition ? satisfying_in(all_, *finals_->condition) : passing_any(diagrams_, all_, listed);
    return *final_;
}

Node SymbolicSpace::satisfying_in(Node set, const net::Formula& condition) const {
    if (condition.is_constant()) return condition.is(0) ? empty_set : set;
    return satisfying({diagrams_, most(), [this] { return diagrams_.subtract(dead_set(), final_set()); }}, set,
                      condition);
}
// NOLINTEND(misc-no-recursion)

Reachability::Digits SymbolicSpace::counts() const {
    return deep([&] { return count_all(*reached_, diagrams_.subtract(dead_set(), final_set())); });
}

long double SymbolicSpace::greatest_sum(std::span<const PlaceId> places) const {
    return static_cast<long double>(extreme_sum(diagrams_, all_, places, End::greatest).sum);
}

PlaceBounds SymbolicSpace::place_bounds() const {
    std::vector<PlaceId> shown(net().shown_places());
    std::iota(shown.begin(), shown.end(), 0);
    const __int128_t greatest = extreme_sum(diagrams_, all_, shown, End::greatest).sum;
    PlaceBounds bounds{.most = most(), .max_in_all = static_cast<long double>(greatest)};
    bounds.most.resize(shown.size());
    const __int128_t initial = extreme_sum(diagrams_, within_distance(0), shown, End::least).sum;
    const auto with_other_total = [this, shown, initial](Node set) {
        for (const End end : {End::greatest, End::least}) {
            const ExtremeSum extreme = extreme_sum(diagrams_, set, shown, end);
            if (extreme.sum != initial) return extreme.marking;
        }
        return empty_set;
    };
    if (greatest != initial || with_other_total(all_) != empty_set)
        bounds.first_other_total = name({.select = with_other_total});
    return bounds;
}

std::vector<bool> SymbolicSpace::firing_in(Node set) const {
    Relations& relations = diagrams_.relations();
    if (event_relations_.empty()) event_relations_ = relations.single_events();
    const std::vector<std::vector<Node>> layers = diagrams_.forest().layers(diagrams_.top(), set);
    std::vector<bool> fires;
    for (const Relation relation : event_relations_) {
        const Level level = relation == none ? 0 : relations.level(relation);
        const auto fires_from = [&](Node node) { return diagrams_.can_fire(level, node, relation); };
        fires.push_back(relation != none && std::ranges::any_of(layers[level], fires_from));
    }
    return fires;
}

std::vector<bool> SymbolicSpace::fired() const {
    const std::vector<bool> fires = deep([&] { return firing_in(all_); });
    std::vector<bool> by_transition(net().transitions.size());
    for (std::size_t e = 0; e < fires.size(); ++e) by_transition[diagrams_.encoding().events[e].transition] = fires[e];
    return by_transition;
}

std::optional<StateId> SymbolicSpace::first_dead() const { return first_in(dead()); }

std::optional<StateId> SymbolicSpace::first_where(const net::Formula& condition, bool value) const {
    return first_in(value ? where(condition) : complement(where(condition)));
}

std::optional<StateId> SymbolicSpace::first_above_final() const {
    return nearest(deep([&] {
        if (finals_->condition) return strictly_covering(diagrams_, all_, final_set());
        Node above = empty_set;
        for (const Marking& marking : finals_->listed) {
            const Node covering = passing_any(diagrams_, all_, std::array{box_of(marking, false)});
            const Node equal = passing_any(diagrams_, covering, std::array{box_of(marking, true)});
            above = diagrams_.unite(above, diagrams_.subtract(covering, equal));
        }
        return above;
    }));
}

States SymbolicSpace::where(const net::Formula& condition) const {
    return states_from([&] { return satisfying_in(all_, condition); });
}

States SymbolicSpace::dead() const {
    return states_from([&] { return dead_set(); });
}

States SymbolicSpace::final_states() const {
    return states_from([&] { return final_set(); });
}

States SymbolicSpace::frontier() const { return std::make_shared<const Node>(empty_set); }

States SymbolicSpace::complement(const States& states) const {
    return states_from([&] { return diagrams_.subtract(all_, node_of(states)); });
}

States SymbolicSpace::intersection(const States& a, const States& b) const {
    if (node_of(a) == all_) return b;
    if (node_of(b) == all_) return a;
    return states_from([&] { return diagrams_.intersect(node_of(a), node_of(b)); });
}

bool SymbolicSpace::contains(const States& states, StateId state) const {
    return diagrams_.contains(node_of(states),
                              state == 0 ? named_[0].marking : *deep([&] { return &marking_of(state); }));
}

States SymbolicSpace::predecessors(const States& goal) const {
    return states_from([&] { return before(all_, node_of(goal)); });
}

// A path may stay for ever among those states that are left once all without a successor among them are taken away.
States SymbolicSpace::reaching(const States& through, const States& goal, Endless endless) const {
    return states_from([&] {
        const Node arriving = diagrams_.reaching(diagrams_.unite(node_of(through), node_of(goal)), node_of(goal));
        if (endless == Endless::no) return arriving;
        Node staying = diagrams_.subtract(node_of(through), arriving);
        for (Node last = empty_set; staying != last;) last = std::exchange(staying, before(staying, staying));
        return diagrams_.unite(arriving, staying);
    });
}

}  // namespace pnsim::statespace::symbolic
