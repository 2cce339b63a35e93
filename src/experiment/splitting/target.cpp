// Reads the target of a statistic off the net, and measures how far a marking is from it.
#include "experiment/splitting/target.hpp"

#include <algorithm>
#include <cmath>

#include "net/expression/code.hpp"

namespace pnsim::experiment::splitting {
namespace {

using net::Code;
using net::Op;
using net::code::number;
using net::code::operation;

bool may_overflow(const net::CompiledNet& net, const net::ArcEffect& effect) {
    return effect.may_add() && net.places[effect.place].capacity < net::unlimited;
}

std::vector<net::TransitionId> losers_in(const net::CompiledNet& net, net::FlowId flow) {
    std::vector<net::TransitionId> losers;
    for (net::TransitionId t = 0; t < net.transitions.size(); ++t) {
        const auto loses = [&](const net::ArcEffect& effect) {
            return may_overflow(net, effect) && net.holds(flow, effect.place);
        };
        if (net.transitions[t].when_full == WhenFull::lose && std::ranges::any_of(net.transitions[t].effects, loses))
            losers.push_back(t);
    }
    return losers;
}

Code positive_part(Code code) { return operation(Op::max, std::move(code), number(0)); }

/// The amount by which `left` falls short of `right + margin`.
Code shortfall(const Code& left, Code right, double margin) {
    return positive_part(operation(Op::subtract, operation(Op::add, std::move(right), number(margin)), left));
}

/// How far the formula is from being nonzero or, unless `wanted`, from being 0. All parts of a conjunction must come
/// true, so their distances add up. Of a disjunction, the nearest counts.
// NOLINTNEXTLINE(misc-no-recursion): `depth` bounds it.
Code distance_from_truth(const Code& code, bool wanted, int depth = 0) {
    constexpr int max_depth = 200;
    const Op op = depth < max_depth ? code.back().op : Op::constant;
    const std::vector<Code> parts = net::code::operands(code);
    const auto of = [&](std::size_t part, bool truth) {  // NOLINT(misc-no-recursion): as above.
        return distance_from_truth(parts[part], truth, depth + 1);
    };
    const auto at_least = [&](std::size_t greater, double margin) {
        return wanted ? shortfall(parts[greater], parts[1 - greater], margin)
                      : shortfall(parts[1 - greater], parts[greater], 1 - margin);
    };
    switch (op) {
        case Op::logical_not: return of(0, !wanted);
        case Op::multiply:
        case Op::logical_and: return operation(wanted ? Op::add : Op::min, of(0, wanted), of(1, wanted));
        case Op::logical_or: return operation(wanted ? Op::min : Op::add, of(0, wanted), of(1, wanted));
        case Op::greater_or_equal: return at_least(0, 0);
        case Op::greater: return at_least(0, 1);
        case Op::less_or_equal: return at_least(1, 0);
        case Op::less: return at_least(1, 1);
        case Op::equal:
        case Op::unequal:
            return distance_from_truth(operation(Op::subtract, parts[0], parts[1]), wanted == (op == Op::unequal),
                                       max_depth);
        case Op::max:
            if (net::code::is(parts[0], 0)) return at_least(1, 1);
            if (net::code::is(parts[1], 0)) return at_least(0, 1);
            break;
        case Op::select:
            if (net::code::is(parts[2], 0)) return of(0, wanted);
            if (net::code::is(parts[1], 0)) return of(0, !wanted);
            break;
        case Op::subtract:
            if (net::code::is(parts[0], 1) && parts[1].back().op >= Op::less) return of(1, !wanted);
            break;
        default: break;
    }
    return wanted ? operation(Op::equal, code, number(0)) : operation(Op::abs, code);
}

Code distance_from_earning(const net::CompiledNet& net, const net::Transition& transition, bool must_lose) {
    Code distance =
        transition.guard.inspects_tokens() ? number(0) : distance_from_truth(net::code::of(transition.guard), true);
    for (const net::Test& test : transition.tests) {
        const Code tokens = net::code::tokens(test.place);
        if (test.low > 0)
            distance = operation(Op::add, distance, shortfall(tokens, number(static_cast<double>(test.low)), 0));
        if (test.high < net::unlimited)
            distance = operation(Op::add, distance, shortfall(number(static_cast<double>(test.high)), tokens, 0));
    }
    if (!must_lose) return distance;
    Code room = number(net::infinity);
    for (const net::ArcEffect& effect : transition.effects) {
        if (!may_overflow(net, effect)) continue;
        const Code capacity = number(static_cast<double>(net.places[effect.place].capacity));
        room = operation(Op::min, room, shortfall(net::code::tokens(effect.place), capacity, 0));
    }
    return operation(Op::add, distance, room);
}

}  // namespace

std::optional<Target> target_of(const net::CompiledNet& net, std::uint32_t statistic, double value, bool is_finite) {
    using Kind = net::Statistic::Kind;
    const net::Statistic& asked = net.statistics[statistic];
    Target target{.statistic = statistic};
    if (asked.kind == Kind::mean || asked.kind == Kind::final) {
        if (asked.state.is_constant()) return std::nullopt;
        target.kind = asked.kind == Kind::mean ? Target::Kind::time : Target::Kind::end;
        target.is_complement = std::abs(value - 1) < std::abs(value);
        target.state = target.is_complement
                           ? net::code::as_formula(operation(Op::subtract, number(1), net::code::of(asked.state)))
                           : asked.state;
        return target;
    }
    if (asked.kind == Kind::within && !is_finite && value > 0.5) {
        target.kind = Target::Kind::lateness;
        target.is_complement = true;
        target.places = asked.flow == net::none ? std::vector{asked.place} : net.flows[asked.flow].places;
        Code present = net::code::tokens(target.places.front());
        for (const net::PlaceId place : std::span(target.places).subspan(1))
            present = operation(Op::add, std::move(present), net::code::tokens(place));
        target.state = net::code::as_formula(operation(Op::greater, std::move(present), number(0)));
        return target;
    }
    if (asked.kind == Kind::loss && !is_finite) {
        target.kind = Target::Kind::loss;
        target.transitions = losers_in(net, asked.node);
    } else if (asked.kind >= Kind::rate && asked.kind <= Kind::lost && !asked.where) {
        target.kind = asked.kind == Kind::lost ? Target::Kind::lost : Target::Kind::firing;
        target.transitions = {asked.transition};
    }
    if (target.transitions.empty()) return std::nullopt;
    return target;
}

net::Formula distance_to(const net::CompiledNet& net, const Target& target) {
    Code distance =
        target.is_earned_by_firing() ? number(net::infinity) : distance_from_truth(net::code::of(target.state), true);
    for (const net::TransitionId t : target.transitions) {
        distance = operation(Op::min, std::move(distance),
                             distance_from_earning(net, net.transitions[t], target.kind != Target::Kind::firing));
    }
    return net::code::as_formula(std::move(distance));
}

}  // namespace pnsim::experiment::splitting
