// The conditions form a circuit, in which each conjunction counts its operands that fail.
#include "statespace/properties/goal_watch.hpp"

#include <algorithm>
#include <map>

namespace pnsim::statespace::properties {

GoalWatch::GoalWatch(const PlainNet& net, const FormulaTable& table, std::span<const Literal> goals, Effort& effort)
    : effort_(&effort), effects_(net.moves.size()) {
    const std::vector<Literal> parts = table.parts_of({goals.begin(), goals.end()});
    const auto gate_of = [&](Literal formula) {
        return static_cast<std::uint32_t>(std::ranges::lower_bound(parts, formula.positive()) - parts.begin());
    };
    std::map<SumId, std::size_t> sum_indices;
    for (const Literal part : parts) {
        const FormulaNode& node = table[part];
        const std::uint32_t own = gate_of(part);
        gates_.push_back({part, node.limit});
        std::int32_t failing = 0;
        for (const Literal operand : node.operands) {
            gates_[gate_of(operand)].users.emplace_back(own, operand.is_negated());
            failing += (failing_at_start_[gate_of(operand)] == 0) == operand.is_negated() ? 1 : 0;
        }
        if (node.kind == FormulaNode::Kind::at_most) {
            const auto [entry, is_new] = sum_indices.try_emplace(node.index, sums_.size());
            if (is_new) {
                const auto start = static_cast<Tokens>(table.value(node.index, tokens_in(net.initial)));
                values_at_start_.push_back(start);
                sums_.push_back({.id = node.index, .extremes = {start, start}});
            }
            sums_[entry->second].comparisons.push_back(own);
            failing = values_at_start_[entry->second] > node.limit ? 1 : 0;
        }
        failing_at_start_.push_back(failing);
    }
    for (const Literal goal : goals) {
        Gate& gate = gates_[gate_of(goal)];
        (goal.is_negated() ? gate.is_negated_goal : gate.is_goal) = true;
    }
    effort.spend(20 * parts.size() + net.moves.size());
    add_effects(net, table);
}

void GoalWatch::add_effects(const PlainNet& net, const FormulaTable& table) {
    for (std::uint32_t s = 0; s < sums_.size(); ++s) {
        for (const auto& [place, weight] : table.sum(sums_[s].id)) {
            for (const auto* moves : {&net.raisers[place], &net.lowerers[place]}) {
                effort_->spend(3 * moves->size());
                for (const MoveId m : *moves) {
                    if (effects_[m].empty() || effects_[m].back().first != s) effects_[m].emplace_back(s, 0);
                    effects_[m].back().second += weight * net.moves[m].change_in(place);
                }
            }
        }
    }
    for (auto& effects : effects_) std::erase_if(effects, [](const auto& effect) { return effect.second == 0; });
}

void GoalWatch::restart() {
    failing_ = failing_at_start_;
    values_ = values_at_start_;
    effort_->spend(gates_.size() / 16);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the expression, which the parser limits.
void GoalWatch::flip(std::uint32_t gate) {
    const Gate& own = gates_[gate];
    const bool holds = failing_[gate] == 0;
    if (holds ? own.is_goal : own.is_negated_goal) flipped_goals_.push_back(gate);
    effort_->spend(1 + own.users.size() / 2);
    for (const auto& [user, negates] : own.users) {
        const bool has_flipped = holds != negates ? --failing_[user] == 0 : failing_[user]++ == 0;
        if (has_flipped) flip(user);
    }
}

std::span<const Literal> GoalWatch::fire(MoveId move) {
    effort_->spend(effects_[move].size() / 2);
    for (const auto& [s, change] : effects_[move]) {
        Sum& sum = sums_[s];
        const Tokens value = values_[s] += change;
        sum.extremes = {std::min(sum.extremes.low, value), std::max(sum.extremes.high, value)};
        for (const std::uint32_t gate : sum.comparisons) {
            const std::int32_t failing = value > gates_[gate].limit ? 1 : 0;
            if (std::exchange(failing_[gate], failing) != failing) flip(gate);
        }
    }
    // A goal may have held only while some of the sums were not yet up to date, so it is looked at again.
    met_.clear();
    for (const std::uint32_t gate : flipped_goals_) {
        const bool holds = failing_[gate] == 0;
        if (std::exchange(holds ? gates_[gate].is_goal : gates_[gate].is_negated_goal, false))
            met_.push_back(gates_[gate].formula.negated_if(!holds));
    }
    flipped_goals_.clear();
    return met_;
}

void GoalWatch::report_extremes(Facts& facts) const {
    for (const Sum& sum : sums_) {
        const Interval seen = facts.seen(sum.id);
        if (sum.extremes.low < seen.low) facts.learn_can_hold(facts.table().at_most(sum.id, sum.extremes.low), true);
        if (sum.extremes.high > seen.high)
            facts.learn_can_hold(facts.table().at_least(sum.id, sum.extremes.high), true);
    }
}

}  // namespace pnsim::statespace::properties
