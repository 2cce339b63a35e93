// The firing rule on markings alone: what can fire when durations are left out, and what that leads to.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "net/expression/range.hpp"
#include "net/semantics/firing_rule.hpp"

namespace pnsim::net {

/// With the hidden places of holds.
using Marking = std::vector<Tokens>;

/// Whether the marking alone gives the formula its value.
[[nodiscard]] inline bool follows_from_marking(const Formula& formula) {
    return !formula.inspects_tokens() && !formula.uses(Op::schedule) && !formula.uses(Op::unknown);
}

/// Whether it takes no time, and may lose to a rival of its own priority by having the weight 0.
[[nodiscard]] bool may_be_weightless(const Transition& transition);
/// Whether every firing adds the same to the marking.
[[nodiscard]] bool has_constant_effect(const CompiledNet& net, const Transition& transition);
/// Whether its effect is constant, and its constant tests say all about when it is enabled.
[[nodiscard]] bool is_tabular(const CompiledNet& net, const Transition& transition);

/// The hidden parts and places of a hold have names of their own: "serve (start)", "serve (held)".
[[nodiscard]] std::string transition_label(const CompiledNet& net, TransitionId transition);
[[nodiscard]] std::string place_label(const CompiledNet& net, PlaceId place);

/// A formula that asks about particular tokens, or that the file left open, is passed over. One with a value that has
/// no meaning throws Error.
class MarkingRule {
public:
    /// `schedules` are their values now; without them, formulas that use one are passed over too.
    MarkingRule(const CompiledNet& net, const Marking& marking, std::span<const double> schedules = {})
        : net_(net), marking_(marking), schedules_(schedules) {}

    /// If it is not, `obstacles` gets a phrase for each thing in its way.
    [[nodiscard]] bool is_enabled(TransitionId id, std::vector<std::string>* obstacles = nullptr) const;
    /// Whether its guard, its arcs and the capacities allow it, whatever its timing is.
    [[nodiscard]] bool is_allowed(TransitionId id, std::vector<std::string>* obstacles = nullptr) const;
    /// Of enabled transitions, keeps those that no other surely goes before, by priority or by having weight where they
    /// have none. Returns false if some of those may yet go before others, by a priority that the marking does not
    /// settle.
    bool keep_foremost(std::vector<TransitionId>& enabled) const;
    /// Those that can fire next, in rising order.
    [[nodiscard]] std::vector<TransitionId> firable() const;
    void fire(TransitionId id, Marking& into) const;

    [[nodiscard]] double value(const Formula& formula) const;
    [[nodiscard]] Tokens count(const Count& count) const;
    /// Of an enabled timed transition.
    [[nodiscard]] Tokens clocks(TransitionId id) const;
    /// " (with p = 1 and q = 2)", for a message.
    [[nodiscard]] std::string circumstances() const;

private:
    class ExactDomain;

    [[nodiscard]] Range range(const Formula& formula) const;
    [[nodiscard]] bool can_evaluate(const Formula& formula) const;
    [[nodiscard]] Tokens tokens(const Formula& formula, bool may_be_infinite) const;

    const CompiledNet& net_;
    const Marking& marking_;
    std::span<const double> schedules_;
};

}  // namespace pnsim::net
