// Evaluates a transition's formulas in the current state, and refuses values that have no meaning.
#include <algorithm>
#include <cmath>

#include "simulation/elaborate.hpp"

namespace pnsim::simulation {
namespace {

constexpr const char* mend_formula = "Guard the transition against that marking, or use if(...), min(...) or max(...)";

double checked(const Board& board, const net::Formula& formula, double value, bool may_be_negative) {
    if (std::isnan(value)) board.fail(formula, "the value is not a number", mend_formula);
    if (!may_be_negative && (value < 0 || value == net::infinity)) {
        board.fail(formula, value < 0 ? "the value is negative" : "the value is infinite", mend_formula);
    }
    return value;
}

Tokens checked_tokens(const Board& board, const net::Formula& formula, double value) {
    if (const auto tokens = net::as_tokens(value)) return *tokens;
    board.fail(formula, "the value is " + net::why_not_tokens(value),
               value > 0x1p53 ? "Bound it with min(...), or end the run sooner" : "Use floor(...) and max(0, ...)");
}

/// Where no limit is a fine answer.
Tokens checked_limit(const Board& board, const net::Formula& formula, double value) {
    return value == net::infinity ? net::unlimited : checked_tokens(board, formula, value);
}

}  // namespace

Tokens Elaborate::evaluate_count(const net::Count& count, const Variables& variables) {
    Tokens sum = count.fixed;
    for (const net::Formula& formula : count.variable) {
        if (__builtin_add_overflow(sum, checked_tokens(variables.run, formula, formula.evaluate(variables)), &sum)) {
            variables.run.fail(formula, "the weights of parallel arcs overflow 64 bits", "Use smaller weights");
        }
    }
    return sum;
}

bool Elaborate::passes_formula_tests(const Run& run, const net::Transition& transition) {
    const Variables variables{run};
    if (checked(run, transition.guard, transition.guard.evaluate(variables), true) == 0) return false;
    return std::ranges::all_of(transition.variable_tests, [&](const net::VariableTest& test) {
        const Tokens tokens = run.places[test.place].tokens;
        const Tokens threshold = checked_limit(run, test.threshold, test.threshold.evaluate(variables));
        if (test.kind == net::VariableTest::Kind::read) return tokens >= threshold;
        return tokens < threshold || (threshold == 0 && test.kind == net::VariableTest::Kind::inhibitor);
    });
}

Elaborate::Demand Elaborate::demand(Run& run, Rank rank) {
    const Detail& detail = run.plan->details[rank];
    const net::Transition& transition = *detail.transition;
    const std::int64_t unmet = run.transitions[rank].unmet;
    if (static_cast<std::uint32_t>(unmet) != 0) return {};
    Tokens clocks = run.degree(detail);
    if (detail.has_formula_tests) {
        if (!passes_formula_tests(run, transition)) return {};
        if (detail.join != nullptr && roll_.match(*run.plan, rank) == none) return {};
        bool has_inputs = !detail.inputs.empty();
        for (const net::Link& link : transition.links) {
            const Tokens weight = link.take.is_constant() ? 0 : evaluate_count(link.take, {run});
            if (weight == 0) continue;
            if (run.places[link.place].tokens < weight) return {};
            clocks = std::min(clocks, run.places[link.place].tokens / weight);
            has_inputs = true;
        }
        if (!has_inputs) clocks = std::min<Tokens>(clocks, 1);
        if (unmet == 0 && !has_room(run, rank)) return {.lacks_room = true};
        for (const net::Formula& servers : transition.servers.variable) {
            clocks = std::min(clocks, checked_limit(run, servers, servers.evaluate(Variables{run})));
        }
    }
    return unmet == 0 ? Demand{.clocks = clocks} : Demand{.lacks_room = true};
}

bool Elaborate::has_room(Run& run, Rank rank) {
    const net::Transition& transition = *run.plan->details[rank].transition;
    if (transition.when_full == WhenFull::lose) return true;
    return std::ranges::all_of(transition.links, [&](const net::Link& link) {
        const Tokens capacity = run.plan->net->places[link.place].capacity;
        if (link.is_constant() || capacity == net::unlimited) return true;
        const Tokens left = link.reset ? 0 : run.places[link.place].tokens - count(link.take, {run});
        return count(link.put, {run, traits(run, rank, earliest_clock(run, rank))}) <= capacity - left;
    });
}

double Elaborate::priority(Run& run, Rank rank) {
    const net::Formula& formula = run.plan->details[rank].transition->priority;
    if (formula.is_constant()) return formula.constant();
    return checked(run, formula, formula.evaluate(Variables{run, traits(run, rank, earliest_clock(run, rank))}), true);
}

double Elaborate::weight(const Run& run, Rank rank) {
    const net::Formula& formula = run.plan->details[rank].transition->weight;
    return checked(run, formula, formula.evaluate(Variables{run}), false);
}

double Elaborate::speed(const Run& run, const Detail& detail) {
    const net::Formula& formula = detail.transition->speed;
    return checked(run, formula, formula.evaluate(Variables{run}), false);
}

void Elaborate::evaluate_delay(const Detail& detail, const Variables& variables) {
    const net::Delay& delay = detail.transition->delay;
    delay.evaluate(delay_, variables);
    if (delay_.values.size() == 1 && !takes_lists(delay.law) && delay_.values[0] >= 0) return;
    if (const std::string fault = delay_.fault(); !fault.empty())
        variables.run.fail(delay.values[0], fault, mend_formula);
}

double Elaborate::rate(const Run& run, const Detail& detail) {
    evaluate_delay(detail, {run});
    return delay_.rate();
}

void Elaborate::pass_breakpoint(Run& run) {
    earlier_values_ = run.schedule_values;
    breakpoint_ = calendar_.next_breakpoint();
    breakpoint_seen_ = run.origin + run.now;
    calendar_.pass_breakpoint(*run.plan, run.schedule_values);
}

bool Elaborate::will_wake(Run& run) {
    constexpr int most_breakpoints = 1'000'000;  // beyond that, the run goes on and its budget decides
    const Plan& plan = *run.plan;
    const auto wakes = [&](Rank rank) {
        if (rank >= plan.transitions) return false;
        const Tokens wanted = demand(run, rank).clocks;
        if (wanted == 0 || rank < plan.first_timed) return wanted > 0;
        const Detail& detail = plan.details[rank];
        if (detail.constant_delay && detail.sampler.delay().is_never()) return false;
        return speed(run, detail) > 0 && (!detail.varying_rate || rate(run, detail) > 0);
    };
    Calendar ahead = calendar_;
    const std::vector<double> values = run.schedule_values;
    const Ticks end = ahead.end_of_novelty(plan);
    bool found = false;
    for (int looked = 0; !found && ahead.next_breakpoint() < end; ++looked) {
        ahead.pass_breakpoint(plan, run.schedule_values);
        found = looked > most_breakpoints || std::ranges::any_of(plan.scheduled, wakes);
    }
    run.schedule_values = values;
    return found;
}

}  // namespace pnsim::simulation
