// The firing rule: when a transition is enabled, and what its firing does to a place. A new kind of arc or condition
// is added here. Which of several enabled transitions goes first is stated in precedence.hpp.
//
// The rule is written for any `Domain`, which chooses what a value is: an exact count (marking_rule.cpp), an interval
// (omega_marking.cpp), a power law (saturation.cpp) or a formula (formula_rule.cpp). A truth value is a value too.
//
//   number(n), tokens(place)     a constant, and the tokens in a place
//   count(c), threshold(f)       the weight of an input or output arc, and of a read or inhibitor arc
//   apply(op, a, b)              arithmetic, comparison and logic
//   compare(place, op, n)        compares a place with a constant, which a domain may do without rounding
//   differs(f, x)                whether the formula's value is not the number x
//   can_evaluate(f)              if this is false, the condition that needs the formula is taken to hold
//   require(truth, obstacle, ...)  adds a condition; the further arguments are the details listed at Obstacle
//   has_failed()                 whether some condition so far is certainly false
#pragma once

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <vector>

#include "net/semantics/core_net.hpp"

namespace pnsim::net {

/// The reason why a transition is disabled if a condition fails, with the details that `require` is given.
enum class Obstacle : std::uint8_t {
    too_few_tokens,     ///< the place and the number needed
    inhibited,          ///< the place and the constant weight of the inhibitor arc
    guard,              ///< no details
    threshold_reached,  ///< the place and the value of the formula that it must stay below
    input_weight,       ///< the place and the value of the input arcs' formulas
    no_room,            ///< the place, the tokens to be put and the room for them
    no_servers,         ///< no details
    zero_rate,          ///< no details
    infinite_delay,     ///< no details
};

/// The arithmetic of the domains in which a value is an exact number of tokens, and a truth value is 0 or 1. It works
/// in integers, because a double would round a count above 2^53.
struct CountArithmetic {
    [[nodiscard]] static Tokens number(Tokens constant) { return constant; }
    [[nodiscard]] static Tokens apply(Op op, Tokens a, Tokens b) {
        switch (op) {
            case Op::subtract: return a - b;
            case Op::min: return std::min(a, b);
            case Op::max: return std::max(a, b);
            case Op::less: return static_cast<Tokens>(a < b);
            case Op::less_or_equal: return static_cast<Tokens>(a <= b);
            case Op::greater_or_equal: return static_cast<Tokens>(a >= b);
            case Op::equal: return static_cast<Tokens>(a == b);
            case Op::logical_or: return static_cast<Tokens>(a != 0 || b != 0);
            default: throw std::logic_error("the firing rule uses an operation that exact counts lack");
        }
    }
};

/// The formulas that stop a timed transition for as long as they are zero: its speed, its servers and its rate.
[[nodiscard]] std::vector<const Formula*> rate_factors_of(const Transition& transition);
/// The argument that can make a transition's delay infinite, such as its mean. It is null if there is none.
[[nodiscard]] const Formula* length_of(const Transition& transition);

/// What one firing does to one place. The place then holds `left + accepted` tokens.
template <class Value>
struct Transfer {
    Value left;      ///< what stays after the input and reset arcs have acted
    Value offered;   ///< what the output arcs bring
    Value room;      ///< what the capacity lets them bring
    Value accepted;  ///< the lesser of those two
};

/// The most tokens that the place may hold after the firing. Where a schedule has lowered the capacity below the tokens
/// that are there, those stay, and only a firing that would leave more of them is held back.
template <class Domain>
[[nodiscard]] auto capacity_for(const CoreNet& net, const ArcEffect& effect, const Domain& domain) {
    if (!effect.capacity || !domain.can_evaluate(*effect.capacity))
        return domain.number(net.places[effect.place].capacity);
    return domain.apply(Op::max, domain.threshold(*effect.capacity), domain.tokens(effect.place));
}

/// The effect of an enabled transition on one place. All weights are evaluated in the marking before the firing.
template <class Domain>
[[nodiscard]] auto transfer(const CoreNet& net, const ArcEffect& effect, const Domain& domain) {
    auto left = effect.reset ? domain.number(0)
                             : domain.apply(Op::subtract, domain.tokens(effect.place), domain.count(effect.pre));
    auto offered = domain.count(effect.post);
    auto room = domain.apply(Op::subtract, capacity_for(net, effect, domain), left);
    return Transfer<decltype(left)>{left, offered, room, domain.apply(Op::min, offered, room)};
}

/// Requires what a read arc, an inhibitor arc or a limit on servers asks, where its threshold is a formula.
template <class Domain>
void require_threshold(const VariableTest& test, Domain& domain) {
    const auto threshold = domain.threshold(test.threshold);
    const auto tokens = domain.tokens(test.place);
    if (test.kind == VariableTest::Kind::read) {
        domain.require(domain.apply(Op::greater_or_equal, tokens, threshold), Obstacle::too_few_tokens, test.place,
                       threshold);
        return;
    }
    auto passes = domain.apply(Op::less, tokens, threshold);
    // An inhibitor arc of weight 0 is no arc at all, whereas 0 servers stop the transition.
    if (test.kind == VariableTest::Kind::inhibitor) {
        passes = domain.apply(Op::logical_or, passes, domain.apply(Op::equal, threshold, domain.number(0)));
    }
    domain.require(passes, Obstacle::threshold_reached, test.place, threshold);
}

/// Requires what the guard and the input, read and inhibitor arcs ask. Here and below, a formula is evaluated only if
/// the earlier conditions hold, because they may protect it, as the guard `#p > 0` protects the weight `#q / #p`.
template <class Domain>
void require_preconditions(const Transition& transition, Domain& domain) {
    for (const Test& test : transition.tests) {
        if (test.low > 0) {
            domain.require(domain.compare(test.place, Op::greater_or_equal, test.low), Obstacle::too_few_tokens,
                           test.place, test.low);
        }
        if (test.high < unlimited) {
            domain.require(domain.compare(test.place, Op::less, test.high + 1), Obstacle::inhibited, test.place,
                           test.high + 1);
        }
    }
    if (domain.has_failed()) return;
    if (domain.can_evaluate(transition.guard)) domain.require(domain.differs(transition.guard, 0), Obstacle::guard);
    for (const VariableTest& test : transition.variable_tests) {
        if (!domain.has_failed() && domain.can_evaluate(test.threshold)) require_threshold(test, domain);
    }
    if (domain.has_failed()) return;
    for (const ArcEffect& effect : transition.effects) {
        if (effect.pre.is_constant()) continue;  // The tests above include the constant input arcs.
        const auto weight = domain.count(effect.pre);
        domain.require(domain.apply(Op::greater_or_equal, domain.tokens(effect.place), weight), Obstacle::input_weight,
                       effect.place, weight);
    }
}

/// Whether the capacity of the place can limit what the firing puts there.
[[nodiscard]] inline bool may_exceed_capacity(const CoreNet& net, const ArcEffect& effect) {
    return net.places[effect.place].capacity < unlimited && effect.may_add();
}

/// Whether the transition may have to wait for room in an output place.
[[nodiscard]] inline bool can_be_blocked(const CoreNet& net, const Transition& transition) {
    const auto may_exceed = [&](const ArcEffect& effect) { return may_exceed_capacity(net, effect); };
    return transition.when_full == WhenFull::wait && std::ranges::any_of(transition.effects, may_exceed);
}

/// Requires room in the output places, unless the transition loses the tokens that do not fit.
template <class Domain>
void require_room(const CoreNet& net, const Transition& transition, Domain& domain) {
    if (domain.has_failed() || transition.when_full == WhenFull::lose) return;
    for (const ArcEffect& effect : transition.effects) {
        if (!may_exceed_capacity(net, effect)) continue;
        const auto moved = transfer(net, effect, domain);
        domain.require(domain.apply(Op::less_or_equal, moved.offered, moved.room), Obstacle::no_room, effect.place,
                       moved.offered, moved.room);
    }
}

/// Requires that the clock of a timed transition can run out.
template <class Domain>
void require_running_clock(const Transition& transition, Domain& domain) {
    if (domain.has_failed() || !transition.is_timed()) return;
    if (transition.servers.is(0)) domain.require(domain.number(0), Obstacle::no_servers);
    const auto require_not = [&](const Formula& formula, double value, Obstacle obstacle) {
        if (domain.has_failed() || !domain.can_evaluate(formula)) return;
        domain.require(domain.differs(formula, value), obstacle);
    };
    for (const Formula* factor : rate_factors_of(transition)) require_not(*factor, 0, Obstacle::zero_rate);
    if (const Formula* length = length_of(transition)) require_not(*length, infinity, Obstacle::infinite_delay);
}

/// Requires that the guard, the arcs and the capacities allow a firing. The transition then "has concession".
template <class Domain>
void require_concession(const CoreNet& net, const Transition& transition, Domain& domain) {
    require_preconditions(transition, domain);
    require_room(net, transition, domain);
}

/// Requires all that a transition needs in order to fire, apart from precedence over others.
template <class Domain>
void require_enabled(const CoreNet& net, const Transition& transition, Domain& domain) {
    require_concession(net, transition, domain);
    require_running_clock(transition, domain);
}

/// The number of clocks of an enabled transition: its enabling degree, limited by its servers. `degree_in(effect)` says
/// how many times the input arcs' weight goes into the tokens of that place, and gives nothing if the weight is 0. A
/// transition that takes no tokens has the degree 1.
template <class Domain, class Value, class DegreeIn>
[[nodiscard]] Value clocks_by_degree(const Transition& transition, Value servers, const DegreeIn& degree_in) {
    Value clocks = std::move(servers);
    bool takes_tokens = false;
    for (const ArcEffect& effect : transition.effects) {
        if (!effect.takes()) continue;
        const std::optional<Value> degree = degree_in(effect);
        if (degree) clocks = Domain::apply(Op::min, std::move(clocks), *degree);
        takes_tokens = takes_tokens || degree.has_value();
    }
    return takes_tokens ? clocks : Domain::apply(Op::min, std::move(clocks), Domain::number(1));
}

}  // namespace pnsim::net
