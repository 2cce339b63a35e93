#include "simulation/choices.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "simulation/needs.hpp"

namespace pnsim::simulation {
namespace {

constexpr std::size_t least_crowd = 8;

bool only_its_tests_decide(const net::Transition& transition) {
    return transition.guard.is(1) && transition.room.empty() && transition.variable_tests.empty() &&
           !joins(transition) && std::ranges::all_of(transition.links, &net::Link::is_constant) &&
           transition.priority.is_constant() && transition.weight.is_constant() && transition.weight.constant() > 0;
}

}  // namespace

void find_choices(Plan& plan) {
    using Tests = std::vector<std::tuple<PlaceId, Tokens, Tokens>>;
    std::map<std::tuple<std::uint32_t, double, Tests>, std::vector<Rank>> crowds;
    for (Rank rank = 0; rank < plan.transitions; ++rank) {
        const net::Transition& transition = *plan.details[rank].transition;
        plan.details[rank].leader = rank;
        plan.details[rank].weight = transition.weight.constant();
        if (transition.is_timed() || !only_its_tests_decide(transition)) continue;
        Tests tests;
        for (const net::Test& test : transition.tests) tests.emplace_back(test.place, test.low, test.high);
        crowds[{plan.details[rank].level, transition.priority.constant(), std::move(tests)}].push_back(rank);
    }
    for (const auto& [key, members] : crowds) {
        if (members.size() < least_crowd) continue;
        net::DelayValues lots{.law = Law::discrete};
        Detail& leader = plan.details[members.front()];
        for (const Rank member : members) {
            lots.values.push_back(member);
            lots.weights.push_back(plan.details[member].weight);
            plan.details[member].leader = members.front();
            if (member != members.front()) leader.weight += plan.details[member].weight;
        }
        leader.leads = plan.has_choices = true;
        leader.sampler.assign(lots);
    }
}

void mark_ties(Plan& plan) {
    Rank begin = 0;
    for (Level& level : plan.levels) {
        std::vector<Rank> atomic;
        bool simple = !level.varying_priority;
        for (Rank rank = begin; rank < level.end; ++rank) {
            const Detail& detail = plan.details[rank];
            const net::Transition& transition = *detail.transition;
            const bool has_atoms = detail.has_atoms();
            if (!transition.is_timed() || has_atoms) atomic.push_back(rank);
            plan.actions[rank].may_tie =
                detail.leads || !transition.weight.is_constant() || !transition.priority.is_constant();
            simple = simple && transition.weight.is_constant() &&
                     (most_clocks_in_any_marking(transition) <= 1 || !has_atoms);
            level.heaviest = std::max(level.heaviest, detail.weight);
        }
        if (!simple) level.heaviest = 0;
        // The first due in rank order is asked, so the last can only be due alone.
        for (std::size_t i = 0; i + 1 < atomic.size(); ++i) plan.actions[atomic[i]].may_tie = true;
        begin = level.end;
    }
}

}  // namespace pnsim::simulation
