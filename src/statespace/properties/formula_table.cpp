// Stores formulas in a normal form. The laws for the temporal operators hold for maximal paths, dead ends included.
#include "statespace/properties/formula_table.hpp"

#include <algorithm>
#include <numeric>

#include "net/expression/code.hpp"

namespace pnsim::statespace::properties {

std::pair<SumId, Tokens> FormulaTable::add_sum(LinearSum terms) {
    std::ranges::sort(terms);
    LinearSum sum;
    for (const auto& [place, weight] : terms) {
        if (sum.empty() || sum.back().first != place) sum.emplace_back(place, 0);
        sum.back().second += weight;
    }
    std::erase_if(sum, [](const auto& term) { return term.second == 0; });
    Tokens factor = 0;
    for (const auto& term : sum) factor = std::gcd(factor, term.second);
    if (factor == 0) return {0, 0};
    if (sum.front().second < 0) factor = -factor;
    for (auto& term : sum) term.second /= factor;
    const auto [entry, is_new] = known_sums_.try_emplace(sum, static_cast<SumId>(sums_.size()));
    if (is_new) sums_.push_back(std::move(sum));
    return {entry->second, factor};
}

Literal FormulaTable::at_most(LinearSum terms, Tokens limit) {
    const auto [id, factor] = add_sum(std::move(terms));
    if (factor == 0) return always.negated_if(limit < 0);
    const Tokens size = std::abs(factor);
    const Tokens rounded_down = limit / size - (limit % size < 0 ? 1 : 0);
    return factor > 0 ? at_most(id, rounded_down) : at_least(id, -rounded_down);
}

Literal FormulaTable::other(net::Formula condition) {
    others_.push_back(std::move(condition));
    return add({.kind = Kind::other, .index = static_cast<std::uint32_t>(others_.size() - 1), .is_linear = false});
}

Literal FormulaTable::add(FormulaNode node) {
    const auto [entry, is_new] = known_nodes_.try_emplace({node.kind, node.index, node.limit, node.operands},
                                                          Literal{static_cast<std::uint32_t>(2 * nodes_.size())});
    if (!is_new) return entry->second;
    node.is_temporal = node.kind >= Kind::next;
    if (node.kind == Kind::at_most) node.size = sums_[node.index].size();
    for (const Literal operand : node.operands) {
        node.is_temporal = node.is_temporal || (*this)[operand].is_temporal;
        node.is_linear = node.is_linear && (*this)[operand].is_linear;
        node.size = std::min(node.size + (*this)[operand].size, std::uint64_t{1} << 40U);
    }
    nodes_.push_back(std::move(node));
    return entry->second;
}

Literal FormulaTable::all_of(const std::vector<Literal>& operands) {
    std::vector<Literal> flat;
    for (const Literal operand : operands) {
        const FormulaNode& node = (*this)[operand];
        if (operand == never) return never;
        if (node.kind == Kind::conjunction && !operand.is_negated()) {
            flat.insert(flat.end(), node.operands.begin(), node.operands.end());
        } else if (operand != always) {
            flat.push_back(operand);
        }
    }
    std::ranges::sort(flat);
    flat.erase(std::ranges::unique(flat).begin(), flat.end());
    const auto is_refuted = [&](Literal part) { return std::ranges::binary_search(flat, !part); };
    std::vector<Literal> kept;
    for (const Literal operand : flat) {
        if (is_refuted(operand)) return never;
        // `a and (a or b)` is a.
        const FormulaNode& node = (*this)[operand];
        if (node.kind != Kind::conjunction || std::ranges::none_of(node.operands, is_refuted)) kept.push_back(operand);
    }
    std::ranges::stable_partition(kept, [&](Literal operand) { return !(*this)[operand].is_temporal; });
    if (kept.size() < 2) return kept.empty() ? always : kept.front();
    return add({.kind = Kind::conjunction, .operands = std::move(kept)});
}

Literal FormulaTable::any_of(std::vector<Literal> operands) {
    for (Literal& operand : operands) operand = !operand;
    return !all_of(operands);
}

Literal FormulaTable::next(Literal goal) {
    return goal == never ? never : add({.kind = Kind::next, .operands = {goal}});
}

std::optional<Literal> FormulaTable::goal_of(Literal formula) const {
    const FormulaNode& node = (*this)[formula];
    if (formula.is_negated() || node.kind != Kind::until || node.operands[0] != always) return std::nullopt;
    return node.operands[1];
}

Literal FormulaTable::until(Literal through, Literal goal) {
    if (through == always) return eventually(goal);
    if (goal.node() == 0 || through == never || through == goal || goal_of(goal)) return goal;
    if (through == !goal) return eventually(goal);
    return add({.kind = Kind::until, .operands = {through, goal}});
}

Literal FormulaTable::weak_until(Literal through, Literal goal) {
    if (through == always || goal == always || through == !goal) return always;
    if (through == never || through == goal) return goal;
    // EG EG a is EG a, and EG AG a is AG a.
    const FormulaNode& inner = (*this)[through];
    const bool is_globally = !through.is_negated() && inner.kind == Kind::weak_until && inner.operands[1] == never;
    if (goal == never && (is_globally || goal_of(!through))) return through;
    return add({.kind = Kind::weak_until, .operands = {through, goal}});
}

Literal FormulaTable::rebuilt(Literal like, const std::vector<Literal>& operands) {
    switch ((*this)[like].kind) {
        case Kind::conjunction: return all_of(operands);
        case Kind::next: return next(operands[0]);
        case Kind::until: return until(operands[0], operands[1]);
        case Kind::weak_until: return weak_until(operands[0], operands[1]);
        default: return like.positive();
    }
}

// NOLINTBEGIN(misc-no-recursion): as deep as the expression, which the parser limits.
Literal FormulaTable::eventually(Literal goal) {
    if (goal.node() == 0) return goal;
    const FormulaNode node = (*this)[goal];
    // An until, be it existential or universal, holds somewhere just if what it waits for does.
    if (node.kind == Kind::until && !goal.is_negated()) return eventually(node.operands[1]);
    if (node.kind == Kind::weak_until && goal.is_negated())
        return eventually(all_of({!node.operands[0], !node.operands[1]}));
    if (node.kind != Kind::conjunction || !goal.is_negated() || !node.is_temporal)
        return add({.kind = Kind::until, .operands = {always, goal}});
    // EF (a or b) is EF a or EF b, which sets the conditions on one marking apart.
    std::vector<Literal> conditions;
    std::vector<Literal> choices;
    for (const Literal operand : node.operands) {
        if ((*this)[operand].is_temporal) {
            choices.push_back(eventually(!operand));
        } else {
            conditions.push_back(!operand);
        }
    }
    choices.push_back(eventually(any_of(conditions)));
    return any_of(choices);
}

Literal FormulaTable::necessary_for(Literal formula) {
    constexpr std::uint64_t largest = 100'000;
    if (!(*this)[formula].is_temporal) return formula;
    if (const auto known = necessary_.find(formula); known != necessary_.end()) return known->second;
    const FormulaNode node = (*this)[formula];
    std::vector<Literal> parts;
    for (const Literal operand : node.operands)
        parts.push_back(necessary_for(operand.negated_if(formula.is_negated())));
    Literal found = always;
    if (node.kind == Kind::conjunction) {
        found = formula.is_negated() ? any_of(parts) : all_of(parts);
    } else if (node.kind != Kind::next) {
        found = formula.is_negated() ? parts[1] : any_of(parts);
    }
    return necessary_[formula] = (*this)[found].size > largest ? always : found;
}

void FormulaTable::emit(Literal condition, std::vector<net::Instruction>& code) const {
    using net::Op;
    const FormulaNode& node = (*this)[condition];
    const std::size_t start = code.size();
    if (node.kind == Kind::truth) code.push_back({.value = 1});
    if (node.kind == Kind::other) std::ranges::copy(others_[node.index].code(), std::back_inserter(code));
    for (const Literal operand : node.operands) {
        const bool is_first = code.size() == start;
        emit(operand, code);
        if (!is_first) code.push_back({.op = Op::logical_and});
    }
    if (node.kind == Kind::at_most) {
        for (const auto& [place, weight] : sums_[node.index]) {
            const bool is_first = code.size() == start;
            code.push_back({.op = Op::tokens, .index = place});
            if (std::abs(weight) != 1)
                code.insert(code.end(), {{.value = static_cast<double>(std::abs(weight))}, {.op = Op::multiply}});
            if (!is_first) code.push_back({.op = weight > 0 ? Op::add : Op::subtract});
        }
        code.insert(code.end(), {{.value = static_cast<double>(node.limit)}, {.op = Op::less_or_equal}});
    }
    if (condition.is_negated()) code.push_back({.op = Op::logical_not});
}
// NOLINTEND(misc-no-recursion)

net::Formula FormulaTable::as_condition(Literal condition) const {
    if (condition.node() == 0) return net::Formula(condition == always ? 1 : 0);
    net::Code code;
    emit(condition, code);
    return net::code::as_formula(std::move(code));
}

std::vector<Literal> FormulaTable::parts_of(std::vector<Literal> formulas) const {
    std::vector<Literal> parts;
    std::vector<bool> is_listed(nodes_.size());
    while (!formulas.empty()) {
        const Literal part = formulas.back().positive();
        formulas.pop_back();
        if (is_listed[part.node()]) continue;
        is_listed[part.node()] = true;
        parts.push_back(part);
        formulas.insert(formulas.end(), (*this)[part].operands.begin(), (*this)[part].operands.end());
    }
    std::ranges::sort(parts);
    return parts;
}

std::vector<PlaceId> FormulaTable::places_of(Literal formula) const {
    std::vector<PlaceId> places;
    for (const Literal part : parts_of({formula})) {
        if ((*this)[part].kind != Kind::at_most) continue;
        for (const auto& term : sums_[(*this)[part].index]) places.push_back(term.first);
    }
    std::ranges::sort(places);
    places.erase(std::ranges::unique(places).begin(), places.end());
    return places;
}

}  // namespace pnsim::statespace::properties
