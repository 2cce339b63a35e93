// Adds the places of the classes, gathers the copies of the transitions, and takes all mention of customers out.
#include "net/classes/unfolding.hpp"

#include <algorithm>
#include <utility>

#include "net/classes/class_changes.hpp"
#include "net/classes/class_copies.hpp"
#include "net/semantics/formula_rule.hpp"
#include "net/semantics/marking_rule.hpp"
#include "support/words.hpp"

namespace pnsim::net {
namespace {

void require_only_classes(const CompiledNet& net) {
    if (net.attributes.size() > (net.classes.empty() ? 0U : 1U)) {
        throw Error(net.position,
                    "the customers carry the attribute " + quote(net.attributes.back().name) +
                        ", so their numbers are not the net's whole state",
                    "Simulate the net with pnsim run", DiagnosticCode::needs_simulation);
    }
    for (const Transition& transition : net.transitions) {
        const auto regroups = [](const Route& route) { return route.kind > Route::Kind::move; };
        if (std::ranges::any_of(net.routes_of(transition), regroups))
            refuse_to_count(transition, "gathers or divides its customers");
    }
}

void add_class_places(const CompiledNet& net, const std::vector<std::vector<ClassId>>& possible, Unfolding& unfolding) {
    CompiledNet& plain = unfolding.net;
    unfolding.counted.resize(net.places.size());
    unfolding.places_by_class.resize(net.places.size());
    for (PlaceId p = 0; p < net.places.size(); ++p) {
        const Place& total = net.places[p];
        plain.places[p].key.reset();
        plain.places[p].by_remaining = false;
        if (net.flow_of(p) == none) continue;
        std::vector<PlaceId>& by_class = unfolding.places_by_class[p];
        by_class.assign(std::max<std::size_t>(1, net.classes.size()), none);
        for (const ClassId c : possible[p]) {
            if (possible[p].size() == 1) {
                unfolding.counted[by_class[c] = p] = {p, c};
                continue;
            }
            by_class[c] = static_cast<PlaceId>(plain.places.size());
            const Tokens unless_listed = c == 0 ? total.initial : 0;
            plain.places.push_back(
                Place{.name = total.name,
                      .position = total.position,
                      .initial = total.initial_by_class.empty() ? unless_listed : total.initial_by_class[c],
                      .bound = total.bound,
                      .fed = true});
            plain.places.back().label = place_label(net, p) + " (" + net.classes[c] + ")";
            plain.place_uses.push_back(net.place_uses[p]);
            unfolding.counted.push_back({p, c});
        }
    }
}

void add_class_copies(const CompiledNet& net, const std::vector<std::vector<ClassId>>& possible, UnfoldFor purpose,
                      Unfolding& unfolding) {
    constexpr std::size_t max_transitions = 200'000;
    std::vector<Transition>& transitions = unfolding.net.transitions;
    unfolding.cases.resize(net.transitions.size());
    for (TransitionId t = 0; t < net.transitions.size(); ++t) {
        std::vector<ClassCopy> copies = class_copies(net, t, possible, unfolding, purpose);
        transitions[t] = std::move(copies.front().transition);
        unfolding.cases[t] = copies.front().own_case;
        for (ClassCopy& copy : std::span(copies).subspan(1)) {
            transitions.emplace_back(std::move(copy.transition)).copy_of = t;
            unfolding.cases.push_back(copy.own_case);
        }
        if (transitions.size() > net.transitions.size() + max_transitions) {
            throw Error(net.position, "counting by class takes more than 200,000 copies of the transitions",
                        "Simulate the net with pnsim run", DiagnosticCode::needs_simulation);
        }
    }
    unfolding.net.routes.assign(transitions.size(), {});
}

Code sum_of_places(std::span<const PlaceId> places) {
    Code sum;
    for (const PlaceId place : places) {
        if (place != none)
            sum = sum.empty() ? code::tokens(place) : code::operation(Op::add, std::move(sum), code::tokens(place));
    }
    return sum.empty() ? code::number(0) : sum;
}

template <class Visit>
void for_each_formula_in(CompiledNet& net, const Visit& visit) {
    for (Transition& transition : net.transitions) Transition::for_each_formula_of(transition, visit);
    for (Statistic& statistic : net.statistics) visit(statistic.state);
    if (net.condition) visit(*net.condition);
}

/// Drops the transition's effects on the emptied totals, and moves its tests of them into its guard.
void detach_from_totals(Transition& transition, const Unfolding& unfolding, const std::vector<bool>& is_emptied) {
    const auto is_implied = [&](const Test& test) {
        return test.high == unlimited && std::ranges::any_of(transition.tests, [&](const Test& other) {
                   return unfolding.counted[other.place].place == test.place && other.low >= test.low;
               });
    };
    Transition moved;
    std::ranges::copy_if(transition.tests, std::back_inserter(moved.tests),
                         [&](const Test& test) { return is_emptied[test.place] && !is_implied(test); });
    std::erase_if(transition.tests, [&](const Test& test) { return is_emptied[test.place]; });
    std::erase_if(transition.effects, [&](const ArcEffect& effect) { return is_emptied[effect.place]; });
    for (const VariableTest& test : transition.variable_tests) {
        if (is_emptied[test.place] && !is_refusal(test.threshold)) moved.variable_tests.push_back(test);
    }
    std::erase_if(transition.variable_tests,
                  [&](const VariableTest& test) { return is_emptied[test.place] && !is_refusal(test.threshold); });
    if (moved.tests.empty() && moved.variable_tests.empty()) return;
    Code guard = code::operation(Op::logical_and, concession_formula(unfolding.net, moved), code::of(transition.guard));
    transition.guard =
        Formula(std::move(guard), transition.guard.source().value_or(Expression("guard", transition.position)));
}

void empty_unbounded_totals(const std::vector<std::vector<ClassId>>& possible, Unfolding& unfolding) {
    CompiledNet& net = unfolding.net;
    std::vector<bool> is_emptied(net.places.size());
    for (PlaceId p = 0; p < possible.size(); ++p) {
        Place& place = net.places[p];
        if (possible[p].size() <= 1 || place.bound < unlimited || place.capacity < unlimited) continue;
        is_emptied[p] = true;
        unfolding.emptied_totals.push_back(p);
        place.initial = place.bound = 0;
    }
    for (Transition& transition : net.transitions) detach_from_totals(transition, unfolding, is_emptied);
    for_each_formula_in(net, [&](Formula& formula) {
        formula.substitute(Op::tokens, [&](PlaceId place) {
            return is_emptied[place] ? sum_of_places(unfolding.places_by_class[place]) : code::tokens(place);
        });
    });
    for (Flow& flow : net.flows) {
        for (const PlaceId place : std::vector(flow.places)) {
            if (!is_emptied[place]) continue;
            std::ranges::remove_copy(unfolding.places_by_class[place], std::back_inserter(flow.places), none);
        }
    }
}

}  // namespace

void Unfolding::count_by_places(Formula& formula, std::span<const CustomerCount> counts) const {
    formula.substitute(Op::number, [&](std::uint32_t index) {
        std::vector<PlaceId> places;
        for (const PlaceId place : counts[index].places) {
            for (ClassId c = 0; c < places_by_class[place].size(); ++c) {
                if (places_by_class[place][c] == none) continue;
                const Formula condition = for_class(counts[index].condition, c);
                if (!condition.is_constant()) {
                    formula.throw_error("number(...) asks for more than the class", "Simulate the net with pnsim run",
                                        DiagnosticCode::needs_simulation);
                }
                if (std::isnan(condition.constant())) counts[index].condition.throw_not_a_number();
                if (condition.constant() != 0) places.push_back(places_by_class[place][c]);
            }
        }
        return sum_of_places(places);
    });
}

Unfolding unfold(const CompiledNet& net, UnfoldFor purpose) {
    require_only_classes(net);
    const std::vector<std::vector<ClassId>> possible = possible_classes(net);
    Unfolding unfolding{.net = net};
    add_class_places(net, possible, unfolding);
    add_class_copies(net, possible, purpose, unfolding);
    CompiledNet& plain = unfolding.net;
    // The figures about firings and durations are found by folding back, so only those about the state stay.
    plain.measures.clear();
    for (Statistic& statistic : plain.statistics) {
        if (statistic.kind > Statistic::Kind::final) statistic = {.state = Formula(1)};
    }
    for_each_formula_in(plain, [&](Formula& formula) { unfolding.count_by_places(formula, net.customer_counts); });
    plain.classes.clear();
    plain.attributes.clear();
    plain.customer_counts.clear();
    if (purpose == UnfoldFor::markov_chain) empty_unbounded_totals(possible, unfolding);
    return unfolding;
}

}  // namespace pnsim::net
