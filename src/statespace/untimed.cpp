// Finds the features that keep state outside the marking, and explains them in errors.
#include "statespace/untimed.hpp"

#include <algorithm>

#include "net/expression/range.hpp"
#include "net/semantics/attributes.hpp"
#include "net/semantics/compiled_net.hpp"
#include "support/words.hpp"

namespace pnsim::statespace {
namespace {

constexpr const char* hint_to_simulate_or_remodel = "Simulate the net with pnsim run, or say it with places";

constexpr const char* consequence = ", so the marking is not the net's whole state";

void require_no_saved_weight(const net::Transition& start) {
    for (const net::SavedValue& saved : start.saves) {
        if (!saved.is_weight) continue;
        require_marking_decides(saved.value);
        throw Error(start.position,
                    "the hold " + quote(start.name) +
                        " can have several pieces of work at once, each with output weights of its own" + consequence,
                    "Give it one server, or simulate the net with pnsim run");
    }
}

}  // namespace

net::CoreNet compile_plain(const Net& model) {
    Net plain = model;
    plain.measures.clear();
    for (Place& place : plain.places) place.order_by.reset();
    for (Transition& transition : plain.transitions) {
        transition.delay.reset();
        transition.priority.reset();
        transition.weight.reset();
        transition.firing = FiringRule::race;
    }
    return net::compile_core(plain, {.infer_flow = false});
}

void require_marking_decides(const net::Formula& formula) {
    using net::Op;
    if (formula.uses(Op::draw)) {
        formula.throw_error("it is drawn at random, so no one marking follows a firing",
                            "Simulate the net with pnsim run, or write one transition for each weight",
                            DiagnosticCode::needs_simulation);
    }
    for (const auto& [op, word] : {std::pair(Op::schedule, "schedule"),
                                   {Op::waited, "waited"},
                                   {Op::saved, "waited"},
                                   {Op::age, "age"},
                                   {Op::now, "now"},
                                   {Op::attribute, "an attribute"},
                                   {Op::number, "number(...)"},
                                   {Op::size, "size"}}) {
        if (formula.uses(op))
            formula.throw_error(std::string("it depends on ") + word + consequence, hint_to_simulate_or_remodel,
                                DiagnosticCode::needs_simulation);
    }
}

void refuse_open_order(const net::CoreNet& net, const net::Marking& marking,
                       std::span<const net::TransitionId> rivals) {
    std::vector<std::string> names;
    for (const net::TransitionId t : rivals) names.push_back(quote(net::transition_label(net, t)));
    const net::Transition& open = net.transitions[*std::ranges::find_if(
        rivals, [&](net::TransitionId t) { return !net::follows_from_marking(net.transitions[t].priority); })];
    std::string what = "a schedule";
    if (open.priority.inspects_tokens()) what = "the age or size of their customers";
    if (open.priority.uses(net::Op::waited) || open.priority.uses(net::Op::saved))
        what = "how long their tokens have waited";
    throw Error(open.position,
                listed(names) + " can be enabled together" + net::MarkingRule(net, marking).circumstances() +
                    ", and which goes first depends on " + what + consequence,
                hint_to_simulate_or_remodel, DiagnosticCode::needs_simulation);
}

bool can_outlive_its_delay(const net::Transition& transition) {
    const net::Formula* length = net::length_of(transition);
    return length != nullptr && !is_exponential(transition.delay.law) && !length->is_constant() &&
           net::follows_from_marking(*length);
}

void require_no_leftover_clock(const net::CoreNet& net, net::TransitionId timed, const net::Marking& before,
                               net::TransitionId fired) {
    const net::Transition& transition = net.transitions[timed];
    if (fired == timed && transition.max_clocks <= 1) return;
    const auto is_infinite = [&](const net::Marking& marking) {
        const auto tokens = [&](net::Op, net::PlaceId place) { return static_cast<double>(marking[place]); };
        return net::length_of(transition)->evaluate(tokens) == net::infinity;
    };
    const auto may_have_clock = [&](const net::Marking& marking) {
        return transition.memory != Memory::resample || net::MarkingRule(net, marking).is_allowed(timed);
    };
    if (is_infinite(before) || !may_have_clock(before)) return;
    const net::MarkingRule rule(net, before);
    net::Marking after;
    rule.fire(fired, after);
    if (!is_infinite(after) || !may_have_clock(after)) return;
    throw Error(transition.position,
                quote(net::transition_label(net, fired)) + " makes the delay of " + quote(transition.name) +
                    " infinite while an earlier clock may run on" + rule.circumstances() + consequence,
                "Stop it with a guard or with speed, or simulate the net with pnsim run");
}

void require_marking_is_state(const net::CoreNet& net) {
    net::require_alike_customers(net);
    std::ranges::for_each(net.transitions, require_no_saved_weight);
    for (const net::Transition& transition : net.transitions) {
        if (transition.is_join()) {
            throw Error(transition.position,
                        quote(transition.name) + " waits to join the tokens of one customer" + consequence,
                        hint_to_simulate_or_remodel, DiagnosticCode::needs_simulation);
        }
        require_marking_decides(transition.guard);
        for (const net::VariableTest& test : transition.variable_tests) require_marking_decides(test.threshold);
        for (const net::ArcEffect& effect : transition.effects) {
            for (const net::Formula& weight : effect.pre.variable) require_marking_decides(weight);
            for (const net::Formula& weight : effect.post.variable) require_marking_decides(weight);
            if (effect.capacity) require_marking_decides(*effect.capacity);
        }
        // The number of servers affects only durations, unless it can be zero.
        for (const net::Formula& servers : transition.servers.variable) {
            const auto any = [](net::PlaceId) { return net::Range{0, net::infinity}; };
            if (!range_of(net, servers, any).is_never_zero()) require_marking_decides(servers);
        }
    }
}

}  // namespace pnsim::statespace
