#include "net/semantics/marking_rule.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/words.hpp"
#include "net/structure/conservation.hpp"

namespace pnsim::net {

std::vector<const Formula*> throttles_of(const Transition& transition) {
    if (!transition.is_timed()) return {};
    std::vector<const Formula*> throttles;
    // A clock with nothing to run fires at any speed.
    const Delay& delay = transition.delay;
    const bool may_be_instant =
        delay.law == Distribution::fixed && (delay.values[0].is(0) || delay.values[0].inspects_tokens());
    if (!may_be_instant) throttles.push_back(&transition.speed);
    for (const Formula& servers : transition.servers.variable) throttles.push_back(&servers);
    if (transition.delay.law == Distribution::exponential_by_rate) throttles.push_back(transition.delay.values.data());
    return throttles;
}

const Formula* length_of(const Transition& transition) {
    const auto argument = length_argument(transition.delay.law);
    if (!transition.is_timed() || !argument) return nullptr;
    // Markings are finite, so only an `inf` or one of these operations can make the value infinite.
    const Formula& length = transition.delay.values[*argument];
    const auto is_infinite = [](const Instruction& step) { return step.value == infinity; };
    const bool may_be_infinite = length.is(infinity) || length.uses(Op::divide) || length.uses(Op::power) ||
                                 length.uses(Op::log) || length.uses(Op::schedule) ||
                                 std::ranges::any_of(length.code(), is_infinite);
    return may_be_infinite ? &length : nullptr;
}

bool may_be_weightless(const Transition& transition) {
    return !transition.is_timed() && (!transition.weight.is_constant() || transition.weight.is(0));
}

bool has_constant_effect(const CompiledNet& net, const Transition& transition) {
    return std::ranges::all_of(transition.effects,
                               [&](const ArcEffect& effect) { return is_plain_sum(net, transition, effect); });
}

bool is_tabular(const CompiledNet& net, const Transition& transition) {
    const auto never_stops = [](const Formula* formula) {
        return !follows_from_marking(*formula) || (formula->is_constant() && !formula->is(0));
    };
    const Formula* length = length_of(transition);
    if (length != nullptr && follows_from_marking(*length)) return false;
    return transition.guard.is_constant() && !transition.guard.is(0) && transition.variable_tests.empty() &&
           !transition.servers.is(0) && has_constant_effect(net, transition) &&
           std::ranges::all_of(throttles_of(transition), never_stops);
}

std::string transition_label(const CompiledNet& net, TransitionId transition) {
    const Transition& part = net.transitions[transition];
    if (part.origin == transition) return part.name;
    return part.name + (part.is_timed() ? " (delay)" : " (start)");
}

std::string place_label(const CompiledNet& net, PlaceId place) {
    const std::string& name = net.places[place].name;
    if (place < net.shown_places()) return name;
    PlaceId first = place;
    while (first > net.shown_places() && net.places[first - 1].name == name) --first;
    return name + (first == place ? " (held)" : fmt::format(" (held {})", place - first + 1));
}

/// Words are made only for a caller who wants them.
class MarkingRule::Verdict {
public:
    explicit Verdict(std::vector<std::string>* obstacles) : obstacles_(obstacles) {}

    template <class Words>
    void require(bool holds, const Words& words) {
        enabled_ = enabled_ && holds;
        if (!holds && obstacles_ != nullptr) obstacles_->push_back(words());
    }
    [[nodiscard]] bool is_enabled() const { return enabled_; }

private:
    std::vector<std::string>* obstacles_;
    bool enabled_ = true;
};

// Each stage is reached only if those before it pass, because they may be what keeps its formulas meaningful.
bool MarkingRule::is_allowed(TransitionId id, std::vector<std::string>* obstacles) const {
    const Transition& transition = net_.transitions[id];
    Verdict verdict(obstacles);
    check_tests(transition, verdict);
    if (verdict.is_enabled()) check_formula_tests(transition, verdict);
    if (verdict.is_enabled()) check_effects(transition, verdict);
    return verdict.is_enabled();
}

bool MarkingRule::is_enabled(TransitionId id, std::vector<std::string>* obstacles) const {
    if (!is_allowed(id, obstacles)) return false;
    Verdict verdict(obstacles);
    if (net_.transitions[id].is_timed()) check_clock(net_.transitions[id], verdict);
    return verdict.is_enabled();
}

void MarkingRule::check_tests(const Transition& transition, Verdict& verdict) const {
    for (const Test& test : transition.tests) {
        const Tokens there = marking_[test.place];
        verdict.require(there >= test.low, [&] {
            return fmt::format("{} has {}, and it needs {}", quote(place_label(net_, test.place)), there, test.low);
        });
        verdict.require(there <= test.high, [&] {
            if (test.place >= net_.shown_places()) return fmt::format("its servers are all in use ({})", there);
            return fmt::format("{} has {}, and inhibits it from {} on", quote(net_.places[test.place].name), there,
                               test.high + 1);
        });
    }
}

void MarkingRule::check_formula_tests(const Transition& transition, Verdict& verdict) const {
    verdict.require(!can_evaluate(transition.guard) || value(transition.guard) != 0, [&] {
        return transition.guard.is_constant() ? "its guard, servers or arcs rule out every marking"
                                              : "its guard is false";
    });
    if (!verdict.is_enabled()) return;
    for (const VariableTest& test : transition.variable_tests) {
        if (!can_evaluate(test.threshold)) continue;
        const Tokens there = marking_[test.place];
        const Tokens threshold = tokens(test.threshold, true);
        const bool reads = test.kind == VariableTest::Kind::read;
        const bool absent = threshold == 0 && test.kind == VariableTest::Kind::inhibitor;
        verdict.require(absent || reads == (there >= threshold), [&] {
            return fmt::format("{} has {}, and it needs {}{}", quote(place_label(net_, test.place)), there,
                               reads ? "" : "fewer than ", threshold);
        });
        if (!verdict.is_enabled()) return;
    }
}

void MarkingRule::check_effects(const Transition& transition, Verdict& verdict) const {
    for (const ArcEffect& effect : transition.effects) {
        const Tokens take = count(effect.pre);
        verdict.require(marking_[effect.place] >= take, [&] {
            return fmt::format("{} has {}, and it takes {}", quote(place_label(net_, effect.place)),
                               marking_[effect.place], take);
        });
    }
    if (!verdict.is_enabled() || transition.when_full == WhenFull::lose) return;
    for (const ArcEffect& effect : transition.effects) {
        const Place& place = net_.places[effect.place];
        if (place.capacity == unlimited) continue;
        const Tokens room = place.capacity - (effect.reset ? 0 : marking_[effect.place] - count(effect.pre));
        verdict.require(count(effect.post) <= room, [&] {
            return fmt::format("{} has room for {}, and it puts {}", quote(place.name), room, count(effect.post));
        });
    }
}

void MarkingRule::check_clock(const Transition& transition, Verdict& verdict) const {
    verdict.require(!transition.servers.is(0), [] { return "it has no servers"; });
    for (const Formula* throttle : throttles_of(transition)) {
        if (!verdict.is_enabled() || !can_evaluate(*throttle)) continue;
        verdict.require(value(*throttle) != 0, [] { return "its servers, speed or rate are 0"; });
    }
    const Formula* length = length_of(transition);
    if (verdict.is_enabled() && length != nullptr && can_evaluate(*length)) {
        verdict.require(value(*length) != infinity, [] { return "its delay is infinite"; });
    }
}

bool MarkingRule::keep_foremost(std::vector<TransitionId>& enabled) const {
    Phase first = Phase::timed;
    for (const TransitionId t : enabled) first = std::min(first, net_.transitions[t].phase);
    if (first == Phase::timed) return true;
    std::erase_if(enabled, [&](TransitionId t) { return net_.transitions[t].phase != first; });
    const auto priority = [&](TransitionId t) { return range(net_.transitions[t].priority); };
    double highest = -infinity;
    for (const TransitionId t : enabled) highest = std::max(highest, priority(t).low);
    bool all_equal = true;
    std::erase_if(enabled, [&](TransitionId t) {
        const Range own = priority(t);
        all_equal = all_equal && (own.high < highest || own.is_point());
        return own.high < highest;
    });
    if (all_equal && enabled.size() > 1) drop_weightless(enabled);
    return all_equal || enabled.size() == 1;
}

/// If all weights are 0 each rival is as likely, so then none is dropped.
void MarkingRule::drop_weightless(std::vector<TransitionId>& rivals) const {
    const auto weight = [&](TransitionId t) { return range(net_.transitions[t].weight); };
    if (std::ranges::none_of(rivals, [&](TransitionId t) { return weight(t).low > 0; })) return;
    std::erase_if(rivals, [&](TransitionId t) { return weight(t).is_zero(); });
}

Range MarkingRule::range(const Formula& formula) const {
    const auto point = [](double number) { return Range{number, number}; };
    if (can_evaluate(formula)) return point(value(formula));
    return range_of(net_, formula, [&](PlaceId p) { return point(static_cast<double>(marking_[p])); });
}

std::vector<TransitionId> MarkingRule::firable() const {
    std::vector<TransitionId> enabled;
    for (TransitionId t = 0; t < net_.transitions.size(); ++t) {
        if (is_enabled(t)) enabled.push_back(t);
    }
    keep_foremost(enabled);
    return enabled;
}

void MarkingRule::fire(TransitionId id, Marking& into) const {
    const Transition& transition = net_.transitions[id];
    into = marking_;
    for (const ArcEffect& effect : transition.effects) {
        const Place& place = net_.places[effect.place];
        const Tokens left = effect.reset ? 0 : marking_[effect.place] - count(effect.pre);
        const Tokens put = count(effect.post);
        if (place.capacity == unlimited && put > unlimited - left) {
            throw Error(transition.position,
                        quote(transition.name) + " makes the tokens in " + quote(place.name) + " overflow 64 bits" +
                            circumstances(),
                        "Give the place a capacity");
        }
        into[effect.place] = left + std::min(put, place.capacity - left);
    }
}

bool MarkingRule::can_evaluate(const Formula& formula) const {
    return schedules_.empty() ? follows_from_marking(formula)
                              : !formula.inspects_tokens() && !formula.uses(Op::unknown);
}

double MarkingRule::value(const Formula& formula) const {
    const double found = formula.evaluate([&](Op op, std::uint32_t index) {
        return op == Op::tokens ? static_cast<double>(marking_[index]) : schedules_[index];
    });
    if (std::isnan(found))
        formula.throw_error("the value is not a number" + circumstances(), "Use if(...) for that marking");
    return found;
}

Tokens MarkingRule::tokens(const Formula& formula, bool may_be_infinite) const {
    const double found = value(formula);
    if (may_be_infinite && found == infinity) return unlimited;
    if (const auto whole = as_tokens(found)) return *whole;
    formula.throw_error("the value is " + why_not_tokens(found) + circumstances(),
                        "Use floor(...), min(...) and max(...)");
}

Tokens MarkingRule::count(const Count& count) const {
    Tokens sum = count.fixed;
    for (const Formula& formula : count.variable) {
        if (can_evaluate(formula) && __builtin_add_overflow(sum, tokens(formula, false), &sum)) {
            formula.throw_error("the sum of the weights overflows 64 bits" + circumstances(), "Use smaller weights");
        }
    }
    return sum;
}

Tokens MarkingRule::clocks(TransitionId id) const {
    const Transition& transition = net_.transitions[id];
    std::optional<Tokens> degree;
    for (const ArcEffect& effect : transition.effects) {
        if (const Tokens take = count(effect.pre); take > 0)
            degree = std::min(degree.value_or(unlimited), marking_[effect.place] / take);
    }
    const Count& servers = transition.servers;
    return std::min(degree.value_or(1), servers.is_constant() ? servers.fixed : tokens(servers.variable.front(), true));
}

std::string MarkingRule::circumstances() const {
    std::vector<std::string> marked;
    for (PlaceId p = 0; p < marking_.size(); ++p) {
        if (marking_[p] != 0) marked.push_back(fmt::format("{} = {}", place_label(net_, p), marking_[p]));
    }
    return " (with " + (marked.empty() ? "no tokens" : listed(marked)) + ")";
}

}  // namespace pnsim::net
