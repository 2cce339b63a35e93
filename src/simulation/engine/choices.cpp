// Groups free choices, and finds the transitions that can tie.
#include "simulation/engine/choices.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "simulation/engine/needs.hpp"

namespace pnsim::simulation {
namespace {

/// A smaller group is left to TieBreaker.
constexpr std::size_t min_group_size = 8;

bool only_its_tests_decide(const net::Transition& transition) {
    return transition.guard.is(1) && transition.where.is(1) && transition.room.empty() &&
           transition.variable_tests.empty() && !transition.is_join() && transition.has_constant_arcs() &&
           transition.priority.is_constant() && transition.weight.is_constant() && transition.weight.constant() > 0;
}

}  // namespace

void find_choices(EngineTables& tables) {
    using Tests = std::vector<std::tuple<PlaceId, Tokens, Tokens>>;
    std::map<std::tuple<std::uint32_t, std::uint32_t, double, Tests>, std::vector<TransitionSlot>> groups;
    for (TransitionSlot slot = 0; slot < tables.transitions; ++slot) {
        const net::Transition& transition = *tables.transition_info[slot].transition;
        tables.transition_info[slot].leader = slot;
        tables.transition_info[slot].weight = transition.weight.constant();
        if (transition.is_timed() || !only_its_tests_decide(transition)) continue;
        Tests tests;
        for (const net::Test& test : transition.tests) tests.emplace_back(test.place, test.low, test.high);
        groups[{tables.transition_info[slot].level, transition.priority_class, transition.priority.constant(),
                std::move(tests)}]
            .push_back(slot);
    }
    for (const auto& [key, members] : groups) {
        if (members.size() < min_group_size) continue;
        net::DelayValues branches{.law = Distribution::discrete};
        TransitionInfo& leader = tables.transition_info[members.front()];
        for (const TransitionSlot member : members) {
            branches.values.push_back(member);
            branches.weights.push_back(tables.transition_info[member].weight);
            tables.transition_info[member].leader = members.front();
            if (member != members.front()) leader.weight += tables.transition_info[member].weight;
        }
        leader.is_leader = tables.has_choices = true;
        leader.sampler.assign(branches);
    }
}

void mark_ties(EngineTables& tables) {
    TransitionSlot begin = 0;
    for (PriorityLevel& level : tables.levels) {
        std::vector<TransitionSlot> with_atoms;
        bool simple = !level.varying_priority;
        for (TransitionSlot slot = begin; slot < level.end; ++slot) {
            const TransitionInfo& info = tables.transition_info[slot];
            const net::Transition& transition = *info.transition;
            const bool has_atoms = info.has_atoms();
            if (!transition.is_timed() || has_atoms) with_atoms.push_back(slot);
            tables.hot_data[slot].may_tie =
                info.is_leader || !transition.weight.is_constant() || !transition.priority.is_constant();
            simple =
                simple && transition.weight.is_constant() && (max_clocks_in_any_marking(transition) <= 1 || !has_atoms);
            level.max_weight = std::max(level.max_weight, info.weight);
        }
        if (!simple) level.max_weight = 0;
        // Ties are broken from the lowest slot that is due. If that is the last of the level, it has no rival.
        for (std::size_t i = 0; i + 1 < with_atoms.size(); ++i) tables.hot_data[with_atoms[i]].may_tie = true;
        begin = level.end;
    }
}

}  // namespace pnsim::simulation
