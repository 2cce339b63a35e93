// Splits the open queries into the parts that the methods work on.
#include "statespace/properties/agenda.hpp"

#include <algorithm>

namespace pnsim::statespace::properties {
namespace {

void keep_each_once(std::vector<Literal>& literals) {
    std::ranges::sort(literals);
    literals.erase(std::ranges::unique(literals).begin(), literals.end());
}

void add_outermost_temporal_parts(Literal formula, const FormulaTable& table, Agenda& agenda) {
    for (std::vector<Literal> open{formula}; !open.empty();) {
        const Literal part = open.back().positive();
        open.pop_back();
        const std::optional<Literal> goal = table.goal_of(part);
        if (table[part].kind == FormulaNode::Kind::conjunction) {
            open.insert(open.end(), table[part].operands.begin(), table[part].operands.end());
        } else if (goal && !table[*goal].is_temporal) {
            agenda.goals.push_back(*goal);
        } else {
            agenda.formulas.push_back(part);
        }
    }
}

void add_hints(Facts& facts, Agenda& agenda) {
    FormulaTable& table = facts.table();
    std::vector<Literal> parts = table.parts_of(agenda.goals);
    std::erase_if(parts, [&](Literal part) { return table[part].kind != FormulaNode::Kind::at_most; });
    std::ranges::copy(table.parts_of(agenda.formulas), std::back_inserter(parts));
    for (const Literal part : parts) {
        for (const Literal side : {part, !part}) {
            const Literal condition = table.necessary_for(side);
            if (!facts.can_hold(condition) && !std::ranges::binary_search(agenda.goals, condition))
                agenda.hints.push_back(condition);
        }
    }
    keep_each_once(agenda.hints);
}

}  // namespace

Agenda update(std::span<Query> queries, Facts& facts) {
    Agenda agenda;
    for (Query& query : queries) {
        if (query.answer) continue;
        if (query.sum) {
            if (const std::optional<Tokens> bound = facts.bound(*query.sum))
                query.answer = *bound == omega ? omega : *bound * query.factor;
            std::ranges::copy(facts.goals_for_bound(*query.sum), std::back_inserter(agenda.goals));
            continue;
        }
        // Facts are filed under the formula as it stands, so they are used before it is rewritten.
        for (Literal before = !query.formula; before != query.formula;) {
            before = query.formula;
            query.formula = facts.at_start(query.formula);
            if (query.formula == before) query.formula = facts.simplified(query.formula);
        }
        if (query.formula.node() == 0) {
            query.answer = query.formula == always ? 1 : 0;
        } else {
            add_outermost_temporal_parts(query.formula, facts.table(), agenda);
        }
    }
    keep_each_once(agenda.goals);
    keep_each_once(agenda.formulas);
    add_hints(facts, agenda);
    return agenda;
}

}  // namespace pnsim::statespace::properties
