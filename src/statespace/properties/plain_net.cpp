// Converts between core nets and plain ones.
#include "statespace/properties/plain_net.hpp"

#include <algorithm>

namespace pnsim::statespace::properties {
namespace {

bool has_large_numbers(const net::Transition& transition) {
    const auto is_large_test = [](const net::Test& test) {
        return test.low > PlainNet::most_tokens || (test.high > PlainNet::most_tokens && test.high < net::unlimited);
    };
    const auto is_large_effect = [](const net::ArcEffect& effect) {
        return std::abs(effect.change()) > PlainNet::largest_change;
    };
    return std::ranges::any_of(transition.tests, is_large_test) ||
           std::ranges::any_of(transition.room, is_large_test) ||
           std::ranges::any_of(transition.effects, is_large_effect);
}

/// It is empty if the tests contradict each other.
std::optional<Move> move_for(const net::Transition& transition, TransitionId id) {
    Move move{.transition = id};
    const auto can_hold = [&](const net::Test& test) { return move.require(test); };
    if (!std::ranges::all_of(transition.tests, can_hold) || !std::ranges::all_of(transition.room, can_hold))
        return std::nullopt;
    for (const net::ArcEffect& effect : transition.effects) {
        if (effect.change() != 0) move.changes.emplace_back(effect.place, effect.change());
    }
    std::ranges::sort(move.changes);
    return move;
}

}  // namespace

net::Test Move::test_on(PlaceId place) const {
    const auto found = std::ranges::lower_bound(tests, place, {}, &net::Test::place);
    return found != tests.end() && found->place == place ? *found : net::Test{place};
}

Tokens Move::change_in(PlaceId place) const {
    const auto found = std::ranges::lower_bound(changes, place, {}, &LinearSum::value_type::first);
    return found != changes.end() && found->first == place ? found->second : 0;
}

bool Move::require(const net::Test& test) {
    if (test.low <= 0 && test.high == net::unlimited) return true;
    auto own = std::ranges::lower_bound(tests, test.place, {}, &net::Test::place);
    if (own == tests.end() || own->place != test.place) own = tests.insert(own, {test.place});
    own->low = std::max(own->low, test.low);
    own->high = std::min(own->high, test.high);
    return own->low <= own->high;
}

std::optional<PlainNet> PlainNet::of(const CoreNet& net) {
    PlainNet plain{.initial = net.initial_marking()};
    for (const net::Place& place : net.places) {
        if (place.initial > most_tokens / 2) return std::nullopt;
        plain.bounds.push_back(place.bound);
    }
    const net::Transition* first = nullptr;
    for (TransitionId t = 0; t < net.transitions.size(); ++t) {
        const net::Transition& transition = net.transitions[t];
        if (transition.guard.is(0)) continue;
        if (!net::has_constant_effect(net, transition)) return std::nullopt;
        if (first == nullptr) first = &transition;
        const bool has_precedence = transition.phase != first->phase || net::may_be_weightless(transition) ||
                                    (!transition.is_timed() && !transition.has_priority_of(*first));
        if (has_precedence || !net::is_tabular(net, transition)) plain.is_exact = false;
        if (has_large_numbers(transition)) return std::nullopt;
        if (std::optional<Move> move = move_for(transition, t)) plain.moves.push_back(std::move(*move));
    }
    plain.index();
    return plain;
}

void PlainNet::index() {
    for (Lists* lists : {&raisers, &lowerers, &needers, &inhibited}) lists->assign(initial.size(), {});
    arcs = 0;
    for (MoveId m = 0; m < moves.size(); ++m) {
        for (const auto& [place, change] : moves[m].changes) (change > 0 ? raisers : lowerers)[place].push_back(m);
        for (const net::Test& test : moves[m].tests) {
            if (test.low > 0) needers[test.place].push_back(m);
            if (test.high < net::unlimited) inhibited[test.place].push_back(m);
        }
        arcs += moves[m].changes.size() + moves[m].tests.size();
    }
}

CoreNet PlainNet::as_core_net(const CoreNet& whole) const {
    CoreNet core{
        .name = whole.name, .position = whole.position, .place_names = whole.place_names, .places = whole.places};
    for (PlaceId p = 0; p < core.places.size(); ++p) {
        // The tests of the moves see to the capacities.
        core.places[p].capacity = net::unlimited;
        core.places[p].scheduled_capacity.reset();
        if (raisers[p].empty()) core.places[p].bound = initial[p];
    }
    std::vector<pnsim::Transition> named(moves.size());
    for (MoveId m = 0; m < moves.size(); ++m) {
        named[m].id = std::to_string(m);
        net::Transition& transition = core.transitions.emplace_back();
        transition.name = named[m].id;
        transition.origin = m;
        transition.tests = moves[m].tests;
        for (const auto& [place, change] : moves[m].changes) {
            net::ArcEffect& effect = transition.effects.emplace_back();
            effect.place = place;
            (change < 0 ? effect.pre : effect.post).fixed = std::abs(change);
        }
    }
    core.transition_names = Names(named);
    return core;
}

Literal PlainNet::enabling_of(MoveId move, FormulaTable& table) const {
    std::vector<Literal> conditions;
    for (const net::Test& test : moves[move].tests) {
        if (test.low > 0) conditions.push_back(!table.at_most({{test.place, 1}}, test.low - 1));
        if (test.high < net::unlimited) conditions.push_back(table.at_most({{test.place, 1}}, test.high));
    }
    return table.all_of(conditions);
}

}  // namespace pnsim::statespace::properties
