// Decides from the net alone which clocks and claims can be left out of the classes.
#include "statespace/timed/clock_plan.hpp"

#include <algorithm>

#include "net/semantics/precedence.hpp"
#include "statespace/timed/delay_support.hpp"

namespace pnsim::statespace::timed {
namespace {

bool has_known_clock_rules(const net::Transition& transition) {
    return std::ranges::all_of(transition.servers.variable, net::follows_from_marking);
}

/// For each transition, whether it is timed and may go before another timed one that is due with it.
std::vector<bool> winners_of_ties(const net::CoreNet& net) {
    const auto range = [&](const net::Formula& formula) {
        return range_of(net, formula, [](net::PlaceId) { return net::Range{0, net::infinity}; });
    };
    const auto worst_scores = [&](const net::Transition& transition) {
        std::array<double, net::precedence_criteria.size()> scores{};
        std::ranges::transform(net::precedence_criteria, scores.begin(), [&](net::Criterion criterion) {
            return net::tie_score(transition, criterion, range).low;
        });
        return scores;
    };
    const net::Transition* weakest = nullptr;
    for (const net::Transition& transition : net.transitions) {
        if (transition.is_timed() && (weakest == nullptr || worst_scores(transition) < worst_scores(*weakest)))
            weakest = &transition;
    }
    std::vector<bool> wins;
    wins.reserve(net.transitions.size());
    for (const net::Transition& transition : net.transitions)
        wins.push_back(weakest != nullptr && transition.is_timed() && net::may_win_tie(transition, *weakest, range));
    return wins;
}

}  // namespace

ClockPlan::ClockPlan(const net::CoreNet& net, Clocks of_net)
    : clocks(of_net), transitions(net.transitions.size()), claims_matter(net.places.size()) {
    const std::vector<bool> wins = winners_of_ties(net);
    const auto removers = net.transitions_by_place(&net::ArcEffect::may_remove);
    for (net::TransitionId t = 0; t < transitions.size(); ++t) {
        const net::Transition& transition = net.transitions[t];
        if (!transition.is_timed()) continue;
        Entry& entry = transitions[t];
        entry.is_memoryless = can_fire_at_any_time(net, transition);
        entry.has_rows = !entry.is_memoryless || wins[t];
        entry.has_known_rules = has_known_clock_rules(transition);
        if (transition.delay.law == Distribution::trace) entry.trace = traces++;
        all_tie = all_tie && !wins[t];
        // A single clock that runs as long as its transition is enabled does not care which token goes.
        if (!entry.has_rows || (transition.clock != ClockRule::token && transition.max_clocks <= 1)) continue;
        for (const net::ArcEffect& effect : transition.effects) {
            // When the only token of a place goes, a constant arc disables the transition, which drops its clock
            // anyway.
            const bool is_dropped = net.places[effect.place].bound <= 1 && effect.pre.is_constant() &&
                                    transition.memory == Memory::resample;
            if (!effect.takes() || is_dropped) continue;
            const std::size_t own = effect.may_remove() ? 1 : 0;
            if (removers[effect.place].size() > own || (own > 0 && !effect.is_constant()))
                claims_matter[effect.place] = has_claims = true;
        }
    }
    for (net::TransitionId t = 0; t < transitions.size(); ++t) {
        const net::Transition& transition = net.transitions[t];
        const auto claims = [&](const net::ArcEffect& effect) { return effect.takes() && claims_matter[effect.place]; };
        transitions[t].has_claims = transition.is_timed() && std::ranges::any_of(transition.effects, claims);
        has_intermediate_rule =
            has_intermediate_rule || (transitions[t].has_clocks() && transition.clock == ClockRule::intermediate);
    }
}

std::vector<net::TransitionId> ClockPlan::bounded_transitions() const {
    std::vector<net::TransitionId> bounded;
    for (net::TransitionId t = 0; t < transitions.size(); ++t) {
        if (transitions[t].has_rows && !transitions[t].is_memoryless) bounded.push_back(t);
    }
    return bounded;
}

}  // namespace pnsim::statespace::timed
