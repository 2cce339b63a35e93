// Keeps the facts, and simplifies formulas by them.
#include "statespace/properties/facts.hpp"

#include <algorithm>
#include <stdexcept>

namespace pnsim::statespace::properties {

Facts::SumRange& Facts::range(SumId sum) {
    while (ranges_.size() <= sum) {
        const LinearSum& terms = table_.sum(static_cast<SumId>(ranges_.size()));
        const Interval start = interval_of(terms, [&](PlaceId p) { return Interval{initial_[p], initial_[p]}; });
        const Interval any = interval_of(terms, [&](PlaceId p) { return Interval{0, net_.places[p].bound}; });
        ranges_.push_back({.seen = {start.high, start.low}, .proved = any});
    }
    return ranges_[sum];
}

void Facts::note_change() {
    ++version_;
    simplified_.clear();
    simplified_at_start_.clear();
}

std::optional<bool> Facts::can_hold(Literal formula) {
    const FormulaNode& node = table_[formula];
    if (node.kind == FormulaNode::Kind::truth) return formula == always;
    if (node.kind == FormulaNode::Kind::at_most) {
        const auto meets = [&](Interval values) {
            return formula.is_negated() ? values.high > node.limit : values.low <= node.limit;
        };
        const SumRange& known = range(node.index);
        if (meets(known.seen)) return true;
        return meets(known.proved) ? std::nullopt : std::optional(false);
    }
    if (const auto known = can_hold_.find(formula); known != can_hold_.end()) return known->second;
    if (node.is_temporal || !table_.holds(formula, tokens_in(initial_))) return std::nullopt;
    return can_hold_[formula] = true;
}

void Facts::learn_can_hold(Literal formula, bool value) {
    if (const std::optional<bool> known = can_hold(formula)) {
        if (*known != value) throw std::logic_error("two methods disagree on whether a condition can hold");
        return;
    }
    note_change();
    const FormulaNode& node = table_[formula];
    if (node.kind != FormulaNode::Kind::at_most) {
        can_hold_[formula] = value;
    } else if (formula.is_negated()) {
        (value ? range(node.index).seen.high : range(node.index).proved.high) = node.limit + (value ? 1 : 0);
    } else {
        (value ? range(node.index).seen.low : range(node.index).proved.low) = node.limit + (value ? 0 : 1);
    }
}

void Facts::learn_at_start(Literal formula, bool value) {
    value = value != formula.is_negated();
    if (const std::optional<Literal> goal = table_.goal_of(formula.positive())) return learn_can_hold(*goal, value);
    at_start_[formula.positive()] = value;
    note_change();
}

void Facts::learn_unbounded(PlaceId place) {
    if (unbounded_.insert(place).second) note_change();
}

std::optional<Tokens> Facts::bound(SumId sum) {
    const auto is_unbounded = [&](const auto& term) { return unbounded_.contains(term.first); };
    if (std::ranges::any_of(table_.sum(sum), is_unbounded)) return omega;
    const SumRange& known = range(sum);
    return known.seen.high == known.proved.high ? std::optional(known.seen.high) : std::nullopt;
}

std::vector<Literal> Facts::goals_for_bound(SumId sum) {
    constexpr Tokens largest = Tokens{1} << 52U;
    const Tokens least = seen(sum).high;
    const Tokens most = proved(sum).high;
    if (bound(sum) || least < 0 || least >= largest) return {};
    std::set<Tokens> values{least + 1, most < largest ? (least + most + 1) / 2 : 2 * least + 1};
    if (most < largest) values.insert(most);
    std::vector<Literal> goals;
    for (const Tokens value : values) goals.push_back(table_.at_least(sum, value));
    return goals;
}

Literal Facts::decided_or_same(Literal formula) {
    for (const Literal side : {formula, !formula}) {
        if (can_hold(side) == false || can_hold(table_.necessary_for(side)) == false)
            return never.negated_if(side != formula);
    }
    return formula;
}

// NOLINTBEGIN(misc-no-recursion): as deep as the expression, which the parser limits.
Literal Facts::simplified(Literal formula) {
    const Literal own = formula.positive();
    auto known = simplified_.find(own);
    if (known == simplified_.end()) {
        Literal result = decided_or_same(own);
        if (result == own) {
            std::vector<Literal> operands = table_[own].operands;
            for (Literal& operand : operands) operand = simplified(operand);
            result = decided_or_same(table_.rebuilt(own, operands));
        }
        known = simplified_.emplace(own, result).first;
    }
    return known->second.negated_if(formula.is_negated());
}

Literal Facts::temporal_at_start(Literal formula) {
    if (const auto known = at_start_.find(formula); known != at_start_.end()) return always.negated_if(!known->second);
    if (const std::optional<Literal> goal = table_.goal_of(formula)) {
        if (const std::optional<bool> known = can_hold(*goal)) return always.negated_if(!*known);
        const Literal sufficient = !table_.necessary_for(!*goal);
        if (can_hold(sufficient) == true) return always;
    }
    const FormulaNode node = table_[formula];
    if (node.kind == FormulaNode::Kind::next) return formula;
    const Literal goal = at_start(node.operands[1]);
    return goal == always || at_start(node.operands[0]) == never ? goal : formula;
}

Literal Facts::at_start(Literal formula) {
    const Literal own = formula.positive();
    auto known = simplified_at_start_.find(own);
    if (known == simplified_at_start_.end()) {
        const FormulaNode node = table_[own];
        Literal result;
        if (!node.is_temporal) {
            result = always.negated_if(!table_.holds(own, tokens_in(initial_)));
        } else if (node.kind == FormulaNode::Kind::conjunction) {
            std::vector<Literal> operands = node.operands;
            for (Literal& operand : operands) operand = at_start(operand);
            result = table_.all_of(operands);
        } else {
            result = temporal_at_start(own);
        }
        known = simplified_at_start_.emplace(own, result).first;
    }
    return known->second.negated_if(formula.is_negated());
}
// NOLINTEND(misc-no-recursion)

}  // namespace pnsim::statespace::properties
