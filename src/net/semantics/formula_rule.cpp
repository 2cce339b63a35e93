// Applies the firing rule in the domains whose values are formulas.
#include "net/semantics/formula_rule.hpp"

#include "net/semantics/firing_rule.hpp"

namespace pnsim::net {
namespace {

/// The domain of firing_rule.hpp in which a value is a formula over the marking.
struct FormulaDomain {
    Code all = number(1);  ///< the conjunction of the conditions so far

    [[nodiscard]] static Code number(Tokens constant) { return code::number(static_cast<double>(constant)); }
    [[nodiscard]] static Code tokens(PlaceId place) { return code::tokens(place); }
    [[nodiscard]] static Code count(const Count& weight) {
        Code sum = number(weight.fixed);
        for (const Formula& formula : weight.variable) sum = apply(Op::add, std::move(sum), code::of(formula));
        return sum;
    }
    [[nodiscard]] static Code threshold(const Formula& formula) { return code::of(formula); }
    [[nodiscard]] static Code apply(Op op, Code a, const Code& b) { return code::operation(op, std::move(a), b); }
    [[nodiscard]] static Code compare(PlaceId place, Op op, Tokens bound) {
        return apply(op, tokens(place), number(bound));
    }
    [[nodiscard]] static Code differs(const Formula& formula, double x) {
        return apply(Op::unequal, code::of(formula), code::number(x));
    }
    [[nodiscard]] static bool can_evaluate(const Formula& /*formula*/) { return true; }
    [[nodiscard]] bool has_failed() const { return code::is(all, 0); }

    void require(const Code& holds, const auto&... /*obstacle*/) {
        all = apply(Op::logical_and, std::move(all), holds);
    }
};

/// The same domain, but it keeps the conditions apart, in the forms that `conditions_of` promises.
struct ConditionList : FormulaDomain {
    std::vector<Code> conditions;

    void require(const Code& holds, Obstacle /*guard*/) {
        if (code::is(holds, 1)) return;
        const std::vector<Code> parts = code::conjuncts(code::is_number(holds) ? holds : code::operands(holds).front());
        conditions.insert(conditions.begin(), parts.begin(), parts.end());
    }
    void require(const Code& holds, Obstacle /*obstacle*/, PlaceId /*place*/, Tokens /*bound*/) {
        conditions.push_back(holds);
    }
    void require(Code holds, Obstacle obstacle, PlaceId place, const Code& bound) {
        // `#place < n or n == 0` becomes one comparison.
        if (holds.back().op == Op::logical_or)
            holds = apply(Op::less, tokens(place), code::choice(bound, bound, code::number(infinity)));
        if (obstacle != Obstacle::input_weight) conditions.push_back(std::move(holds));
    }
};

}  // namespace

Code count_code(Tokens count) { return code::number(count == unlimited ? infinity : static_cast<double>(count)); }

Code whole_quotient(Code amount, double each) {
    if (each == 1) return amount;
    return code::operation(Op::floor, code::operation(Op::divide, std::move(amount), code::number(each)));
}

Code concession_formula(const CoreNet& net, const Transition& transition) {
    FormulaDomain domain;
    require_concession(net, transition, domain);
    return std::move(domain.all);
}

Code accepted_formula(const CoreNet& net, const ArcEffect& effect) {
    return transfer(net, effect, FormulaDomain{}).accepted;
}

std::vector<Code> conditions_of(const Transition& transition) {
    ConditionList domain;
    require_preconditions(transition, domain);
    return std::move(domain.conditions);
}

std::optional<Code> clocks_formula(const Transition& transition) {
    if (!transition.has_constant_arcs()) return std::nullopt;
    const Count& servers = transition.servers;
    const Code limit = servers.is_constant() ? count_code(servers.fixed) : code::of(servers.variable.front());
    const Code clocks = clocks_by_degree<FormulaDomain>(transition, limit, [](const ArcEffect& effect) {
        const Code seen =
            effect.seen == none ? code::tokens(effect.place) : Code{{.op = Op::number, .index = effect.seen}};
        return whole_quotient(seen, static_cast<double>(effect.pre.fixed));
    });
    // With constant arcs, the capacities ask no more than the tests in `room`, unless they follow a schedule.
    Transition with_room = transition;
    with_room.tests.insert(with_room.tests.end(), transition.room.begin(), transition.room.end());
    Code enabled = code::number(1);
    std::vector<Code> conditions = conditions_of(with_room);
    for (const ArcEffect& effect : transition.effects) {
        if (!effect.capacity || transition.when_full == WhenFull::lose) continue;
        const Code most = code::operation(Op::subtract, code::of(*effect.capacity), count_code(effect.change()));
        conditions.push_back(code::operation(Op::less_or_equal, code::tokens(effect.place), most));
    }
    for (const Code& condition : conditions) {
        if (code::is(enabled, 1)) {
            enabled = condition;
        } else {
            enabled = code::operation(Op::logical_and, std::move(enabled), condition);
        }
    }
    return code::choice(std::move(enabled), clocks, code::number(0));
}

}  // namespace pnsim::net
