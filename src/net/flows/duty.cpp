// Divides a net into subnets between whose places tokens move, and finds those that customers do not influence.
#include "net/flows/duty.hpp"

#include "support/disjoint_sets.hpp"

namespace pnsim::net {
namespace {

/// Resets are ignored, so that a breakdown that empties a queue still belongs to the environment.
bool moves_tokens(const ArcEffect& effect) {
    return !effect.pre.is_constant() || !effect.post.is_constant() || effect.change() != 0;
}

}  // namespace

Environment::Environment(const CompiledNet& net) : net_(net), reacts_(net.places.size()) {
    DisjointSets subnets(net.places.size());
    std::vector<PlaceId> reacting;
    for (const Transition& transition : net.transitions) {
        PlaceId first = none;
        for (const ArcEffect& effect : transition.effects) {
            if (!moves_tokens(effect) || holds_customers(effect.place)) continue;
            if (first == none) first = effect.place;
            subnets.unite(first, effect.place);
        }
        if (first != none && reacts_to_customers(transition)) reacting.push_back(first);
    }
    for (PlaceId p = 0; p < net.places.size(); ++p) subnet_.push_back(subnets.find(p));
    for (const PlaceId place : reacting) reacts_[subnet_[place]] = true;
}

bool Environment::holds_customers(PlaceId place) const {
    const Place& own = net_.places[place];
    return net_.flow_of(place) != none || (own.bound == unlimited && !own.counter && place < net_.shown_places());
}

// A server that rests because the queue is empty is idle, not off duty. One that fails only while it has work, which
// a read arc says, is off duty.
bool Environment::reacts_to_customers(const Transition& transition) const {
    const auto of_customers = [&](PlaceId place) { return holds_customers(place); };
    bool reacts = false;
    transition.for_each_formula([&](const Formula& formula) {
        reacts = reacts || formula.uses(Op::number) || code::mentions(formula.code(), of_customers);
    });
    return reacts ||
           std::ranges::any_of(
               transition.effects,
               [&](const ArcEffect& effect) { return moves_tokens(effect) && of_customers(effect.place); }) ||
           std::ranges::any_of(transition.tests, [&](const Test& test) {
               return of_customers(test.place) && (test.high < unlimited || !transition.is_timed());
           });
}

bool Environment::follows_work(PlaceId place, const Transition& transition) const {
    return holds_customers(place) || place >= net_.shown_places() || reacts_[subnet_[place]] ||
           std::ranges::any_of(transition.effects, [&](const ArcEffect& effect) {
               return moves_tokens(effect) && subnet_[effect.place] == subnet_[place];
           });
}

bool Environment::follows_work(const Code& formula, const Transition& transition) const {
    return std::ranges::count(formula, Op::number, &Instruction::op) > 0 ||
           code::mentions(formula, [&](PlaceId place) { return follows_work(place, transition); });
}

std::optional<Code> Environment::duty(const Transition& transition, const std::vector<Code>& conditions) const {
    Code duty = code::number(1);
    for (const Code& condition : conditions) {
        if (!follows_work(condition, transition)) {
            duty = code::operation(Op::multiply, std::move(duty), indicator(condition));
            continue;
        }
        // A limit on the work, such as `#busy < agents`, may change over time without putting the server off duty.
        const Op last = condition.back().op;
        if (last >= Op::less && last <= Op::greater_or_equal) continue;
        const auto is_of_environment = [&](const Instruction& step) {
            return step.op == Op::schedule || (step.op == Op::tokens && !follows_work(step.index, transition));
        };
        if (std::ranges::any_of(condition, is_of_environment)) return std::nullopt;
    }
    return duty;
}

// A condition on a place that holds one token at most is written as a linear formula, whose mean costs a run nothing.
Code Environment::indicator(const Code& condition) const {
    Code truth = code::operation(Op::unequal, condition, code::number(0));
    const auto flag = std::ranges::find(condition, Op::tokens, &Instruction::op);
    if (flag == condition.end() || net_.places[flag->index].bound != 1) return truth;
    const auto with = [&](double tokens) {
        return code::substituted(truth, [&](const Instruction& step) {
            return step.op == Op::tokens && step.index == flag->index ? std::optional(tokens) : std::nullopt;
        });
    };
    if (code::is(with(0), 0) && code::is(with(1), 1)) return code::tokens(flag->index);
    if (code::is(with(0), 1) && code::is(with(1), 0))
        return code::operation(Op::subtract, code::number(1), code::tokens(flag->index));
    return truth;
}

}  // namespace pnsim::net
