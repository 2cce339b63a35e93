// Applies the firing rule to a set of markings, in interval arithmetic.
#include "statespace/coverability/omega_marking.hpp"

#include <algorithm>

#include "net/semantics/precedence.hpp"
#include "pnsim/results/reachability.hpp"

namespace pnsim::statespace {
namespace {

using net::infinity;
using net::Op;
using net::truth;

/// Whether neither transition can precede the other by having a positive weight while the other has the weight 0.
bool weighs_alike(const net::Transition& a, const net::Transition& b) {
    return (!net::may_be_weightless(a) && !net::may_be_weightless(b)) || (a.weight.is(0) && b.weight.is(0));
}

}  // namespace

Range OmegaMarking::tokens(PlaceId place) const {
    if (marking_[place] == omega) return {0x1p52, infinity};
    const auto there = static_cast<double>(marking_[place]);
    return grows(place) ? Range{there, infinity} : Range{there, there};
}

Range OmegaMarking::range(const net::Formula& formula) const {
    if (formula.is_constant()) return Range::point(formula.constant());
    return range_of(net_, formula, [this](PlaceId place) { return tokens(place); });
}

Range OmegaMarking::range(const net::Count& count) const {
    Range sum{static_cast<double>(count.fixed), static_cast<double>(count.fixed)};
    for (const net::Formula& formula : count.variable) sum = apply(Op::add, sum, range(formula));
    return sum;
}

/// The domain of net/semantics/firing_rule.hpp in which a value is an interval over all the markings of the set.
struct OmegaMarking::IntervalDomain {
    const OmegaMarking& set;
    bool some_fail = false;
    bool all_hold = true;

    [[nodiscard]] static Range number(Tokens constant) { return Range::point(static_cast<double>(constant)); }
    [[nodiscard]] Range tokens(PlaceId place) const { return set.tokens(place); }
    [[nodiscard]] Range count(const net::Count& weight) const { return set.range(weight); }
    [[nodiscard]] Range threshold(const net::Formula& formula) const { return set.range(formula); }
    [[nodiscard]] static Range apply(Op op, Range a, Range b) { return net::apply(op, a, b); }
    /// Only the signs of the integer differences become doubles, so a count above 2^53 is compared exactly.
    [[nodiscard]] Range compare(PlaceId place, Op op, Tokens bound) const {
        const Tokens least = set.marking_[place] == omega ? net::unlimited : set.marking_[place];
        const Tokens most = set.grows(place) ? net::unlimited : least;
        const auto holds = [&](Tokens there) { return net::apply(op, static_cast<double>(there - bound), 0.0) != 0; };
        return truth(holds(least) && holds(most), !holds(least) && !holds(most));
    }
    [[nodiscard]] Range differs(const net::Formula& formula, double x) const {
        return apply(Op::unequal, set.range(formula), Range::point(x));
    }
    [[nodiscard]] static bool can_evaluate(const net::Formula& formula) { return net::follows_from_marking(formula); }
    [[nodiscard]] bool has_failed() const { return some_fail; }

    void require(Range holds, const auto&... /*obstacle*/) {
        some_fail = some_fail || holds.is_zero();
        all_hold = all_hold && holds.is_never_zero();
    }
};

std::optional<bool> OmegaMarking::is_enabled(TransitionId id) const {
    IntervalDomain domain{*this};
    net::require_enabled(net_, net_.transitions[id], domain);
    if (domain.some_fail) return false;
    return domain.all_hold ? std::optional(true) : std::nullopt;
}

bool OmegaMarking::surely_fires(TransitionId id) const {
    const net::Transition& transition = net_.transitions[id];
    if (is_enabled(id) != true) return false;
    for (const net::ArcEffect& effect : transition.effects) {
        if (!range(effect.pre).is_point() || !range(effect.post).is_point()) return false;
        if (grows(effect.place) && (effect.reset || net_.places[effect.place].capacity < net::unlimited)) return false;
    }
    const auto values = [this](const net::Formula& formula) { return range(formula); };
    for (TransitionId other = 0; other < net_.transitions.size(); ++other) {
        if (other == id || !net::may_precede(net_.transitions[other], transition, values)) continue;
        if (is_enabled(other) != false) return false;
    }
    return true;
}

Marking OmegaMarking::after(TransitionId id) const {
    Marking finite = marking_;
    std::ranges::replace(finite, omega, net::unlimited / 2);
    Marking next;
    net::MarkingRule(net_, finite).fire(id, next);
    Marking limit = marking_;
    for (const net::ArcEffect& effect : net_.transitions[id].effects) {
        if (effect.reset || limit[effect.place] != omega) limit[effect.place] = next[effect.place];
    }
    return limit;
}

std::vector<bool> growth(const Marking& earlier, const Marking& later) {
    bool some = false;
    for (PlaceId p = 0; p < later.size(); ++p) {
        if (later[p] == omega) continue;
        if (earlier[p] == omega || later[p] < earlier[p]) return {};
        some = some || later[p] > earlier[p];
    }
    std::vector<bool> growing(some ? later.size() : 0);
    for (PlaceId p = 0; p < growing.size(); ++p) growing[p] = later[p] != omega && later[p] > earlier[p];
    return growing;
}

bool is_monotone(const CoreNet& net) {
    return std::ranges::all_of(net.transitions, [&](const net::Transition& transition) {
        const net::Transition& first = net.transitions.front();
        const bool has_equal_precedence =
            transition.phase == first.phase && (transition.is_timed() || transition.has_priority_of(first));
        const auto has_upper_bound = [](const net::Test& test) { return test.high < net::unlimited; };
        return has_equal_precedence && weighs_alike(transition, first) && net::is_tabular(net, transition) &&
               transition.room.empty() && std::ranges::none_of(transition.tests, has_upper_bound);
    });
}

}  // namespace pnsim::statespace
