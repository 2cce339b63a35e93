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

}  // namespace pnsim::simulation
