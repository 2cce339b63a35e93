// Which of several enabled transitions goes first. Priorities and weights are intervals here, so the one rule serves
// a single marking and a set of markings alike. In each function, `range(formula)` gives the values of a formula.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "net/expression/range.hpp"

namespace pnsim::net {

/// One of the things by which enabled transitions are compared.
enum class Criterion : std::uint8_t { phase, priority_class, priority, has_weight };

/// Precedence is lexicographic: a criterion matters only between transitions that tie on those before it.
constexpr std::array precedence_criteria{Criterion::phase, Criterion::priority_class, Criterion::priority,
                                         Criterion::has_weight};

/// The transition's score on one criterion, among transitions that are due together. The higher score goes first.
template <class RangeOf>
[[nodiscard]] Range tie_score(const Transition& transition, Criterion criterion, const RangeOf& range) {
    if (criterion == Criterion::phase) return Range::point(-static_cast<int>(transition.phase));
    if (criterion == Criterion::priority_class) return Range::point(transition.priority_class);
    if (criterion == Criterion::priority) return range(transition.priority);
    // A weight of 0 loses to any positive weight. If all weights are 0 they tie, and each transition is as likely.
    const Range weight = range(transition.weight);
    return truth(weight.low > 0, weight.is_zero());
}

/// The same among enabled transitions. Timed ones race, so their priorities and weights keep none of them from firing.
template <class RangeOf>
[[nodiscard]] Range precedence_score(const Transition& transition, Criterion criterion, const RangeOf& range) {
    if (transition.is_timed() && criterion != Criterion::phase) return Range::point(0);
    return tie_score(transition, criterion, range);
}

/// Whether `rival` may go before `own` if both are due at one instant.
template <class RangeOf>
[[nodiscard]] bool may_win_tie(const Transition& rival, const Transition& own, const RangeOf& range) {
    for (const Criterion criterion : precedence_criteria) {
        const double rival_best = tie_score(rival, criterion, range).high;
        const double own_worst = tie_score(own, criterion, range).low;
        if (rival_best != own_worst) return rival_best > own_worst;
    }
    return false;
}

/// Whether `rival`, if it is enabled, may keep `own` from firing next.
template <class RangeOf>
[[nodiscard]] bool may_precede(const Transition& rival, const Transition& own, const RangeOf& range) {
    return !rival.is_timed() && may_win_tie(rival, own, range);
}

/// Removes the transitions that certainly score less than another. Returns whether the rest certainly tie.
template <class Score>
bool keep_highest(std::vector<TransitionId>& enabled, const Score& score) {
    double highest = -infinity;
    double lowest = infinity;
    bool all_known = true;
    for (const TransitionId t : enabled) {
        const Range own = score(t);
        highest = std::max(highest, own.low);
        lowest = std::min(lowest, own.high);
        all_known = all_known && own.is_point();
    }
    if (lowest < highest) std::erase_if(enabled, [&](TransitionId t) { return score(t).high < highest; });
    return all_known || std::ranges::all_of(enabled, [&](TransitionId t) { return score(t).is_point(); });
}

/// Removes the enabled transitions that another certainly precedes. Returns false if several remain whose priorities
/// are not known well enough to order them.
template <class RangeOf>
bool remove_preceded(const CoreNet& net, std::vector<TransitionId>& enabled, const RangeOf& range) {
    for (const Criterion criterion : precedence_criteria) {
        // The weight of a transition without rivals is not evaluated, so it need not have a value.
        if (criterion == Criterion::has_weight && enabled.size() == 1) break;
        const auto score = [&](TransitionId t) { return precedence_score(net.transitions[t], criterion, range); };
        if (!keep_highest(enabled, score)) return criterion == Criterion::has_weight || enabled.size() == 1;
        if (enabled.empty() || net.transitions[enabled.front()].is_timed()) break;
    }
    return true;
}

}  // namespace pnsim::net
