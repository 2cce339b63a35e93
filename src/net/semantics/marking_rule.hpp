// Applies the firing rule to one exact marking: what can fire when durations are ignored, and what that leads to.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "net/expression/range.hpp"
#include "net/semantics/firing_rule.hpp"

namespace pnsim::net {

/// The tokens in each place, including the hidden places of holds.
using Marking = std::vector<Tokens>;

/// Whether the marking alone gives the formula its value.
[[nodiscard]] inline bool follows_from_marking(const Formula& formula) {
    return !formula.inspects_tokens() && !formula.uses(Op::schedule) && !formula.uses(Op::unknown) &&
           !formula.uses(Op::draw) && !formula.uses(Op::number);
}

/// Whether the transition takes no time and may have the weight 0, so that a rival of equal priority precedes it.
[[nodiscard]] bool may_be_weightless(const Transition& transition);
/// Whether every firing adds the same to the marking.
[[nodiscard]] bool has_constant_effect(const CoreNet& net, const Transition& transition);
/// Whether tables can stand for the transition: its effect is constant, and its constant tests alone decide when it is
/// enabled.
[[nodiscard]] bool is_tabular(const CoreNet& net, const Transition& transition);

/// The hidden parts and places of a hold have names of their own: "serve (start)", "serve (held)".
[[nodiscard]] std::string transition_label(const CoreNet& net, TransitionId transition);
[[nodiscard]] std::string place_label(const CoreNet& net, PlaceId place);
/// "'a' and 'b'", for a message.
[[nodiscard]] std::string listed_places(const CoreNet& net, const std::vector<PlaceId>& places);

/// The firing rule in one marking. A condition whose formula asks about particular tokens, or was left open by the
/// file, is taken to hold. A formula whose value has no meaning throws Error. It keeps references to its arguments.
class MarkingRule {
public:
    /// `schedules` holds the present value of each schedule. If it is empty, conditions on schedules are taken to hold.
    MarkingRule(const CoreNet& net, const Marking& marking, std::span<const double> schedules = {})
        : net_(net), marking_(marking), schedules_(schedules) {}

    /// If the transition is disabled, `obstacles` gets a phrase for each reason.
    [[nodiscard]] bool is_enabled(TransitionId id, std::vector<std::string>* obstacles = nullptr) const;
    /// Whether the transition has concession: its guard, its arcs and the capacities allow it, whatever its timing is.
    [[nodiscard]] bool is_allowed(TransitionId id, std::vector<std::string>* obstacles = nullptr) const;
    /// Removes the enabled transitions that another certainly precedes. Returns false if several remain whose
    /// priorities the marking does not settle.
    bool keep_foremost(std::vector<TransitionId>& enabled) const;
    /// The transitions that can fire next, in rising order.
    [[nodiscard]] std::vector<TransitionId> firable() const;
    /// What the firing of an enabled transition does to the place of one of its effects.
    [[nodiscard]] Transfer<Tokens> transfer(TransitionId id, const ArcEffect& effect) const;
    /// Writes the marking after the firing of an enabled transition into `into`.
    void fire(TransitionId id, Marking& into) const;

    [[nodiscard]] double value(const Formula& formula) const;
    [[nodiscard]] Tokens count(const Count& count) const;
    /// The number of clocks of an enabled timed transition: its enabling degree, limited by its servers.
    [[nodiscard]] Tokens clocks(TransitionId id) const;
    /// " (with p = 1 and q = 2)", for a message.
    [[nodiscard]] std::string circumstances() const;

private:
    class ExactDomain;

    [[nodiscard]] Range range(const Formula& formula) const;
    [[nodiscard]] bool can_evaluate(const Formula& formula) const;
    [[nodiscard]] Tokens tokens(const Formula& formula, bool may_be_infinite) const;

    const CoreNet& net_;
    const Marking& marking_;
    std::span<const double> schedules_;
};

}  // namespace pnsim::net
