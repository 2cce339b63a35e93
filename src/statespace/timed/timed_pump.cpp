// A loop that adds tokens can repeat for ever if the firing rule allows that, and time does too. Time does in two
// cases. Either the loop needs no time at all, so that no other clock can interrupt it. Or it leads back to the same
// clocks and the same zone, and the added tokens change nothing about any clock on the way.
#include "statespace/timed/timed_pump.hpp"

#include <algorithm>

#include "statespace/coverability/omega_marking.hpp"

namespace pnsim::statespace::timed {
namespace {

/// The markings that differ from a given one only by more tokens in the growing places.
class GrowingMarkings {
public:
    GrowingMarkings(const ClassGraph& graph, const Marking& least, const std::vector<bool>& growing)
        : net_(graph.net()), plan_(graph.plan()), least_(least), growing_(growing) {}

    /// Whether the same transitions are enabled in all of them, with the same clocks.
    [[nodiscard]] bool are_alike() const {
        for (TransitionId t = 0; t < net_.transitions.size(); ++t) {
            if (!is_alike(t)) return false;
        }
        return true;
    }

    /// Whether a memoryless transition never has to fire at once, as an infinite rate would make it.
    [[nodiscard]] bool has_finite_rate(TransitionId t) const {
        const net::Delay& delay = net_.transitions[t].delay;
        if (!is_exponential(delay.law) || !net::follows_from_marking(delay.values[0])) return true;
        const Range values = range(delay.values[0]);
        if (values.is_point()) return true;
        if (delay.law == Distribution::exponential_by_mean) return values.low > 0;
        const auto is_infinite = [](const net::Instruction& step) { return step.value == net::infinity; };
        return values.high < net::infinity ||
               (!delay.values[0].uses(net::Op::divide) && std::ranges::none_of(delay.values[0].code(), is_infinite));
    }

private:
    [[nodiscard]] Range range(const net::Formula& formula) const {
        return range_of(net_, formula, [&](PlaceId place) {
            const auto tokens = static_cast<double>(least_[place]);
            return Range{tokens, growing_[place] ? net::infinity : tokens};
        });
    }

    [[nodiscard]] bool is_constant_here(const net::Formula& formula) const {
        const auto reads_growth = [&](const net::Instruction& step) {
            return step.op == net::Op::tokens && growing_[step.index];
        };
        return std::ranges::none_of(formula.code(), reads_growth) || range(formula).is_point();
    }

    [[nodiscard]] bool is_alike(TransitionId t) const {
        const net::Transition& transition = net_.transitions[t];
        const auto never_passes = [&](const net::Test& test) {
            return least_[test.place] > test.high || (least_[test.place] < test.low && !growing_[test.place]);
        };
        if (std::ranges::any_of(transition.tests, never_passes)) return true;
        if (!OmegaMarking(net_, least_, growing_).is_enabled(t)) return false;
        if (!transition.is_timed()) return true;
        if (!plan_.transitions[t].has_clocks())
            return has_finite_rate(t) && is_constant_here(transition.priority) && is_constant_here(transition.weight);
        bool is_steady = std::ranges::none_of(transition.tests, [&](const net::Test& test) {
            return growing_[test.place] && (least_[test.place] < test.low || test.high < net::unlimited);
        });
        transition.for_each_formula(
            [&](const net::Formula& formula) { is_steady = is_steady && is_constant_here(formula); });
        for (const net::VariableTest& test : transition.variable_tests) is_steady = is_steady && !growing_[test.place];
        return is_steady && has_all_its_clocks(t);
    }

    [[nodiscard]] bool has_all_its_clocks(TransitionId t) const {
        Marking plenty = least_;
        for (PlaceId p = 0; p < plenty.size(); ++p)
            plenty[p] = growing_[p] ? std::max(plenty[p], Tokens{1} << 52U) : plenty[p];
        const net::MarkingRule now(net_, least_);
        const net::MarkingRule later(net_, plenty);
        if (now.is_allowed(t) != later.is_allowed(t)) return false;
        return !now.is_allowed(t) || (plan_.transitions[t].has_known_rules && now.clocks(t) == later.clocks(t));
    }

    const CoreNet& net_;
    const ClockPlan& plan_;
    const Marking& least_;
    const std::vector<bool>& growing_;
};

/// Whether the transition can fire without delay whenever the firing rule lets it.
bool needs_no_time(const ClassGraph& graph, TransitionId t) {
    const ClockPlan& plan = graph.plan();
    return !graph.net().transitions[t].is_timed() || (plan.all_tie && plan.transitions[t].is_memoryless);
}

/// Whether the firings from the class `first` to its descendant `last` can be repeated for ever.
bool repeats(const ClassGraph& graph, StateId first, StateId last, const std::vector<bool>& growing, bool is_instant) {
    const CoreNet& net = graph.net();
    Marking before;
    Marking after;
    for (StateId state = last; state != first; state = graph.parent(state)) {
        const TransitionId t = graph.arrival(state);
        graph.read(graph.parent(state), before);
        if (!OmegaMarking(net, before, growing).surely_fires(t)) return false;
        if (is_instant) continue;
        // The tokens that the firing has not taken must be enough, since some clocks look at the middle of it.
        graph.read(state, after);
        for (const net::ArcEffect& effect : net.transitions[t].effects) {
            if (growing[effect.place] && effect.takes())
                after[effect.place] = net::MarkingRule(net, before).transfer(t, effect).left;
        }
        if (!GrowingMarkings(graph, before, growing).are_alike() || !GrowingMarkings(graph, after, growing).are_alike())
            return false;
    }
    return true;
}

Pump pump_of(const ClassGraph& graph, StateId first, StateId last, const std::vector<bool>& growing) {
    Pump pump{.prefix = graph.trace_to(first)};
    for (StateId state = last; state != first; state = graph.parent(state)) pump.loop.push_back(graph.arrival(state));
    std::ranges::reverse(pump.loop);
    for (PlaceId p = 0; p < growing.size(); ++p) {
        if (growing[p]) pump.grow.push_back(p);
    }
    return pump;
}

/// Tries the loops that end in one class, the shortest first, and adds their cost to `spent`.
std::optional<Pump> pump_ending_in(const ClassGraph& graph, StateId last, const std::vector<bool>& sought,
                                   std::uint64_t& spent) {
    constexpr int most_tries = 4;
    const CoreNet& net = graph.net();
    Marking later;
    Marking earlier;
    graph.read(last, later);
    bool is_instant = true;
    std::uint64_t length = 0;
    int tries = 0;
    for (StateId first = last; first != 0 && tries < most_tries;) {
        is_instant = is_instant && needs_no_time(graph, graph.arrival(first));
        first = graph.parent(first);
        ++length;
        ++spent;
        if (!is_instant && !graph.have_same_clocks(first, last)) continue;
        graph.read(first, earlier);
        spent += net.places.size();
        const std::vector<bool> growing = growth(earlier, later);
        bool is_sought = false;
        for (PlaceId p = 0; p < growing.size(); ++p) is_sought = is_sought || (growing[p] && sought[p]);
        if (!is_sought) continue;
        ++tries;
        spent += 8 * length * net.transitions.size();
        if (repeats(graph, first, last, growing, is_instant)) return pump_of(graph, first, last, growing);
    }
    return std::nullopt;
}

}  // namespace

std::optional<Pump> find_pump_in_time(const ClassGraph& graph, StateId first, const std::vector<bool>& sought,
                                      std::uint64_t effort) {
    constexpr std::size_t most_ends = 256;
    const std::size_t stride = (graph.states() - first) / most_ends + 1;
    std::uint64_t spent = 0;
    for (std::size_t last = first; last < graph.states() && spent < effort; last += stride) {
        if (auto pump = pump_ending_in(graph, static_cast<StateId>(last), sought, spent)) return pump;
    }
    return std::nullopt;
}

}  // namespace pnsim::statespace::timed
