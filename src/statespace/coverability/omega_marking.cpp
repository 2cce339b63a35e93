#include "statespace/coverability/omega_marking.hpp"

#include <algorithm>

#include "pnsim/results/reachability.hpp"

namespace pnsim::statespace {
namespace {

using net::infinity;
using net::Op;
using net::truth;

/// A conjunction in which some parts may be unknown.
struct All {
    bool some_fail = false;
    bool all_hold = true;

    void add(Range part) {
        some_fail = some_fail || part.is_zero();
        all_hold = all_hold && part.is_never_zero();
    }
};

/// Whether neither can keep the other from firing by having weight where the other has none.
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
    return range_of(net_, formula, [this](PlaceId place) { return tokens(place); });
}

Range OmegaMarking::range(const net::Count& count) const {
    Range sum{static_cast<double>(count.fixed), static_cast<double>(count.fixed)};
    for (const net::Formula& formula : count.variable) sum = apply(Op::add, sum, range(formula));
    return sum;
}

std::optional<bool> OmegaMarking::is_enabled(TransitionId id) const {
    const net::Transition& transition = net_.transitions[id];
    All all;
    for (const net::Test& test : transition.tests) {
        const Tokens least = marking_[test.place] == omega ? net::unlimited : marking_[test.place];
        const Tokens most = grows(test.place) ? net::unlimited : least;
        all.add(truth(least >= test.low && most <= test.high, most < test.low || least > test.high));
        if (all.some_fail) return false;
    }
    all.add(range(transition.guard));
    for (const net::VariableTest& test : transition.variable_tests) {
        const Range threshold = range(test.threshold);
        Range below = apply(Op::less, tokens(test.place), threshold);
        if (test.kind == net::VariableTest::Kind::inhibitor) {
            below = apply(Op::logical_or, below, apply(Op::logical_not, threshold));
        }
        all.add(test.kind == net::VariableTest::Kind::read ? apply(Op::logical_not, below) : below);
    }
    for (const net::ArcEffect& effect : transition.effects) {
        if (!effect.pre.is_constant()) all.add(apply(Op::greater_or_equal, tokens(effect.place), range(effect.pre)));
        const Tokens capacity = net_.places[effect.place].capacity;
        if (capacity == net::unlimited || transition.when_full == WhenFull::lose) continue;
        const Range left = effect.reset ? Range{0, 0} : apply(Op::subtract, tokens(effect.place), range(effect.pre));
        all.add(
            apply(Op::less_or_equal, apply(Op::add, left, range(effect.post)), range(net::Count{.fixed = capacity})));
    }
    if (transition.servers.is(0)) return false;
    for (const net::Formula* throttle : net::throttles_of(transition)) {
        if (net::follows_from_marking(*throttle)) all.add(range(*throttle));
    }
    if (const net::Formula* length = net::length_of(transition);
        length != nullptr && net::follows_from_marking(*length)) {
        const Range values = range(*length);
        all.add(truth(values.high < infinity, values.low == infinity));
    }
    if (all.some_fail) return false;
    return all.all_hold ? std::optional(true) : std::nullopt;
}

bool OmegaMarking::surely_fires(TransitionId id) const {
    const net::Transition& transition = net_.transitions[id];
    if (is_enabled(id) != true) return false;
    for (const net::ArcEffect& effect : transition.effects) {
        if (!range(effect.pre).is_point() || !range(effect.post).is_point()) return false;
        if (grows(effect.place) && (effect.reset || net_.places[effect.place].capacity < net::unlimited)) return false;
    }
    const double priority = range(transition.priority).low;
    const bool has_weight = range(transition.weight).low > 0;
    for (TransitionId other = 0; other < net_.transitions.size(); ++other) {
        const net::Transition& rival = net_.transitions[other];
        if (other == id || rival.is_timed() || rival.phase > transition.phase) continue;
        const double rival_priority = range(rival.priority).high;
        const bool may_outweigh = !has_weight && rival_priority == priority && !range(rival.weight).is_zero();
        const bool may_go_first = rival.phase < transition.phase || rival_priority > priority || may_outweigh;
        if (may_go_first && is_enabled(other) != false) return false;
    }
    return true;
}

Marking OmegaMarking::after(TransitionId id) const {
    Marking plenty = marking_;
    std::ranges::replace(plenty, omega, net::unlimited / 2);
    Marking next;
    net::MarkingRule(net_, plenty).fire(id, next);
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

bool is_monotone(const CompiledNet& net) {
    return std::ranges::all_of(net.transitions, [&](const net::Transition& transition) {
        const net::Transition& first = net.transitions.front();
        const bool goes_alike = transition.phase == first.phase &&
                                (transition.is_timed() || transition.priority.is(first.priority.constant()));
        const auto is_ceiling = [](const net::Test& test) { return test.high < net::unlimited; };
        return goes_alike && weighs_alike(transition, first) && net::is_tabular(net, transition) &&
               transition.room.empty() && std::ranges::none_of(transition.tests, is_ceiling);
    });
}

}  // namespace pnsim::statespace
