// Applies the firing rule to one exact marking, and says in words why a transition is disabled.
#include "net/semantics/marking_rule.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "net/semantics/precedence.hpp"
#include "net/structure/conservation.hpp"
#include "support/words.hpp"

namespace pnsim::net {

bool may_be_weightless(const Transition& transition) {
    return !transition.is_timed() && (!transition.weight.is_constant() || transition.weight.is(0));
}

bool has_constant_effect(const CoreNet& net, const Transition& transition) {
    return std::ranges::all_of(transition.effects,
                               [&](const ArcEffect& effect) { return is_plain_sum(net, transition, effect); });
}

bool is_tabular(const CoreNet& net, const Transition& transition) {
    const auto never_stops = [](const Formula* formula) {
        return !follows_from_marking(*formula) || (formula->is_constant() && !formula->is(0));
    };
    const Formula* length = length_of(transition);
    if (length != nullptr && follows_from_marking(*length)) return false;
    return transition.guard.is_constant() && !transition.guard.is(0) && transition.variable_tests.empty() &&
           !transition.servers.is(0) && has_constant_effect(net, transition) &&
           std::ranges::all_of(rate_factors_of(transition), never_stops);
}

std::string transition_label(const CoreNet& net, TransitionId transition) {
    const Transition& part = net.transitions[transition];
    if (!part.label.empty()) return part.label;
    if (part.origin == transition) return part.name;
    return part.name + (part.is_timed() ? " (delay)" : " (start)");
}

std::string place_label(const CoreNet& net, PlaceId place) {
    const std::string& name = net.places[place].name;
    if (!net.places[place].label.empty()) return net.places[place].label;
    if (place < net.shown_places()) return name;
    PlaceId first = place;
    while (first > net.shown_places() && net.places[first - 1].name == name) --first;
    return name + (first == place ? " (held)" : fmt::format(" (held {})", place - first + 1));
}

std::string listed_places(const CoreNet& net, const std::vector<PlaceId>& places) {
    std::vector<std::string> names;
    names.reserve(places.size());
    for (const PlaceId place : places) names.push_back(quote(place_label(net, place)));
    return listed(names);
}

/// The domain of firing_rule.hpp in which a value is an exact number of tokens.
class MarkingRule::ExactDomain : public CountArithmetic {
public:
    /// Unless `obstacles` is null, it gets a phrase for each condition that fails.
    ExactDomain(const MarkingRule& rule, const Transition& transition, std::vector<std::string>* obstacles = nullptr)
        : rule_(rule), transition_(transition), obstacles_(obstacles) {}

    [[nodiscard]] Tokens tokens(PlaceId place) const { return rule_.marking_[place]; }
    [[nodiscard]] Tokens count(const Count& weight) const { return rule_.count(weight); }
    [[nodiscard]] Tokens threshold(const Formula& formula) const { return rule_.tokens(formula, true); }
    [[nodiscard]] Tokens compare(PlaceId place, Op op, Tokens bound) const { return apply(op, tokens(place), bound); }
    [[nodiscard]] Tokens differs(const Formula& formula, double x) const { return rule_.value(formula) != x ? 1 : 0; }
    [[nodiscard]] bool can_evaluate(const Formula& formula) const { return rule_.can_evaluate(formula); }
    [[nodiscard]] bool has_failed() const { return failed_; }

    void require(Tokens holds, Obstacle obstacle, PlaceId place = none, Tokens amount = 0, Tokens room = 0) {
        if (holds != 0) return;
        failed_ = true;
        if (obstacles_ != nullptr) obstacles_->push_back(describe(obstacle, place, amount, room));
    }

private:
    [[nodiscard]] std::string describe(Obstacle obstacle, PlaceId place, Tokens amount, Tokens room) const {
        const auto name = [&] { return quote(place_label(rule_.net_, place)); };
        const auto has = [&] { return fmt::format("{} has {}, and ", name(), tokens(place)); };
        switch (obstacle) {
            case Obstacle::too_few_tokens: return has() + fmt::format("it needs {}", amount);
            case Obstacle::inhibited:
                if (place < rule_.net_.shown_places()) return has() + fmt::format("inhibits it from {} on", amount);
                return fmt::format("its servers are all in use ({})", tokens(place));
            case Obstacle::guard:
                return transition_.guard.is_constant() ? "its guard, servers or arcs rule out every marking"
                                                       : "its guard is false";
            case Obstacle::threshold_reached: return has() + fmt::format("it needs fewer than {}", amount);
            case Obstacle::input_weight: return has() + fmt::format("it takes {}", amount);
            case Obstacle::no_room: return fmt::format("{} has room for {}, and it puts {}", name(), room, amount);
            case Obstacle::no_servers: return "it has no servers";
            case Obstacle::zero_rate: return "its servers, speed or rate are 0";
            case Obstacle::infinite_delay: break;
        }
        return "its delay is infinite";
    }

    const MarkingRule& rule_;
    const Transition& transition_;
    std::vector<std::string>* obstacles_;
    bool failed_ = false;
};

bool MarkingRule::is_allowed(TransitionId id, std::vector<std::string>* obstacles) const {
    ExactDomain domain(*this, net_.transitions[id], obstacles);
    require_concession(net_, net_.transitions[id], domain);
    return !domain.has_failed();
}

bool MarkingRule::is_enabled(TransitionId id, std::vector<std::string>* obstacles) const {
    ExactDomain domain(*this, net_.transitions[id], obstacles);
    require_enabled(net_, net_.transitions[id], domain);
    return !domain.has_failed();
}

bool MarkingRule::keep_foremost(std::vector<TransitionId>& enabled) const {
    return remove_preceded(net_, enabled, [this](const Formula& formula) { return range(formula); });
}

Range MarkingRule::range(const Formula& formula) const {
    if (can_evaluate(formula)) return Range::point(value(formula));
    return range_of(net_, formula, [&](PlaceId p) { return Range::point(static_cast<double>(marking_[p])); });
}

std::vector<TransitionId> MarkingRule::firable() const {
    std::vector<TransitionId> enabled;
    for (TransitionId t = 0; t < net_.transitions.size(); ++t) {
        if (is_enabled(t)) enabled.push_back(t);
    }
    keep_foremost(enabled);
    return enabled;
}

Transfer<Tokens> MarkingRule::transfer(TransitionId id, const ArcEffect& effect) const {
    return net::transfer(net_, effect, ExactDomain(*this, net_.transitions[id]));
}

void MarkingRule::fire(TransitionId id, Marking& into) const {
    const Transition& transition = net_.transitions[id];
    if (!transition.drawn_weights.empty()) {
        transition.drawn_weights.front().whole().throw_error(
            "it is drawn at random, so no one marking follows a firing", "Simulate the net with pnsim run",
            DiagnosticCode::needs_simulation);
    }
    into = marking_;
    for (const ArcEffect& effect : transition.effects) {
        const Place& place = net_.places[effect.place];
        const Transfer<Tokens> moved = transfer(id, effect);
        if (place.capacity == unlimited && moved.offered > moved.room) {
            throw Error(transition.position,
                        quote(transition.name) + " makes the tokens in " + quote(place.name) + " overflow 64 bits" +
                            circumstances(),
                        "Give the place a capacity");
        }
        into[effect.place] = moved.left + moved.accepted;
    }
}

bool MarkingRule::can_evaluate(const Formula& formula) const {
    return schedules_.empty() ? follows_from_marking(formula)
                              : !formula.inspects_tokens() && !formula.uses(Op::unknown) && !formula.uses(Op::draw) &&
                                    !formula.uses(Op::number);
}

double MarkingRule::value(const Formula& formula) const {
    const double found = formula.evaluate([&](Op op, std::uint32_t index) {
        return op == Op::tokens ? static_cast<double>(marking_[index]) : schedules_[index];
    });
    if (std::isnan(found)) formula.throw_not_a_number(circumstances(), "Use if(...) for that marking");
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
    const Count& servers = transition.servers;
    const Tokens limit = servers.is_constant() ? servers.fixed : tokens(servers.variable.front(), true);
    return clocks_by_degree<ExactDomain>(transition, limit, [&](const ArcEffect& effect) {
        const Tokens weight = count(effect.pre);
        return weight > 0 ? std::optional(marking_[effect.place] / weight) : std::nullopt;
    });
}

std::string MarkingRule::circumstances() const {
    std::vector<std::string> marked;
    for (PlaceId p = 0; p < marking_.size(); ++p) {
        if (marking_[p] != 0) marked.push_back(fmt::format("{} = {}", place_label(net_, p), marking_[p]));
    }
    return " (with " + (marked.empty() ? "no tokens" : listed(marked)) + ")";
}

}  // namespace pnsim::net
