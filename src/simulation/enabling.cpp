// Evaluates a transition's formulas in the current state, and refuses values that have no meaning.
#include <algorithm>
#include <cmath>

#include "net/marking_rule.hpp"
#include "simulation/elaborate.hpp"

namespace pnsim::simulation {
namespace {

constexpr const char* mend_formula = "Guard the transition against that marking, or use if(...), min(...) or max(...)";

[[noreturn, gnu::cold, gnu::noinline]] void refuse_value(const Board& board, const net::Formula& formula,
                                                         double value) {
    if (std::isnan(value)) board.fail(formula, "the value is not a number", mend_formula);
    board.fail(formula, value < 0 ? "the value is negative" : "the value is infinite", mend_formula);
}

[[noreturn, gnu::cold, gnu::noinline]] void refuse_tokens(const Board& board, const net::Formula& formula,
                                                          double value) {
    board.fail(formula, "the value is " + net::why_not_tokens(value),
               value > 0x1p53 ? "Bound it with min(...), or end the run sooner" : "Use floor(...) and max(0, ...)");
}

[[noreturn, gnu::cold, gnu::noinline]] void refuse_sum(const Board& board, const net::Formula& formula) {
    board.fail(formula, "the weights of parallel arcs overflow 64 bits", "Use smaller weights");
}

double checked(const Board& board, const net::Formula& formula, double value, bool may_be_negative) {
    if (std::isnan(value) || (!may_be_negative && (value < 0 || value == net::infinity)))
        refuse_value(board, formula, value);
    return value;
}

Tokens checked_tokens(const Board& board, const net::Formula& formula, double value) {
    if (const auto tokens = net::as_tokens(value)) return *tokens;
    refuse_tokens(board, formula, value);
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
            refuse_sum(variables.run, formula);
        }
    }
    return sum;
}

bool Elaborate::passes_formula_tests(const Run& run, const Detail& detail) {
    const net::Transition& transition = *detail.transition;
    const Variables variables{run};
    if (detail.has_guard && checked(run, *detail.guard, detail.guard->evaluate(variables), true) == 0) return false;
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
        if (!passes_formula_tests(run, detail)) return {};
        if (detail.join != nullptr && roll_.match(detail) == none) return {};
        bool has_inputs = !detail.inputs.empty();
        for (const net::Link& link : transition.links) {
            const Tokens weight = link.take.is_constant() ? 0 : count(link.take, {run});
            if (weight == 0) continue;
            if (run.places[link.place].tokens < weight) return {};
            clocks = std::min(clocks, run.places[link.place].tokens / weight);
            has_inputs = true;
        }
        if (!has_inputs) clocks = std::min<Tokens>(clocks, 1);
        if (unmet == 0 && detail.has_room_formulas && !has_room(run, detail)) return {.lacks_room = true};
        for (const net::Formula& servers : transition.servers.variable) {
            clocks = std::min(clocks, checked_limit(run, servers, servers.evaluate(Variables{run})));
        }
    }
    return unmet == 0 ? Demand{.clocks = clocks} : Demand{.lacks_room = true};
}

bool Elaborate::has_room(Run& run, const Detail& detail) {
    return std::ranges::all_of(detail.links, [&](const LinkPlan& link) {
        if (link.link->is_constant() || link.capacity == net::unlimited) return true;
        const Tokens left = link.link->reset ? 0 : run.places[link.place].tokens - count(link.link->take, {run});
        return count(link.link->put, {run, traits_of_earliest(run, detail)}) <= link.capacity - left;
    });
}

Elaborate::Traits Elaborate::traits_of_earliest(Run& run, const Detail& detail) {
    if (!detail.inspects_tokens) return {};
    return traits(run, detail, detail.claims ? banks_[detail.bank].earliest() : none);
}

double Elaborate::priority(Run& run, Rank rank) {
    const Detail& detail = run.plan->details[rank];
    const net::Formula& formula = detail.transition->priority;
    if (formula.is_constant()) return formula.constant();
    return checked(run, formula, formula.evaluate(Variables{run, traits_of_earliest(run, detail)}), true);
}

double Elaborate::weight(const Run& run, Rank rank) {
    const net::Formula& formula = run.plan->details[rank].transition->weight;
    return checked(run, formula, formula.evaluate(Variables{run}), false);
}

double Elaborate::speed(const Run& run, const Detail& detail) {
    return checked(run, *detail.speed, detail.speed->evaluate(Variables{run}), false);
}

void Elaborate::evaluate_delay(const net::Delay& delay, const Variables& variables) {
    delay.evaluate(delay_, variables);
    // An infinite mean or scale makes the delay infinite, whatever the other arguments are.
    if (!is_exponential(delay.law) && delay_.is_never()) return;
    if (const std::string fault = delay_.fault(); !fault.empty())
        variables.run.fail(delay.values[0], fault, mend_formula);
}

/// Returns the index of the values in their pool.
std::uint32_t Elaborate::save_values(const net::Transition& start, const Variables& variables) {
    const std::uint32_t index = saved_values_.acquire();
    std::vector<double>& values = saved_values_[index];
    values.clear();
    for (const net::SavedValue& saved : start.saves) {
        values.push_back(saved.value.evaluate(variables));
        if (saved.is_weight) checked_tokens(variables.run, saved.value, values.back());
    }
    return index;
}

/// Of a fixed or an exponential delay, which are the common ones and need no lists.
double Elaborate::only_argument(const Detail& detail, const Variables& variables) {
    const double value = detail.argument->evaluate(variables);
    if (!(value >= 0)) evaluate_delay(detail.transition->delay, variables);
    return value;
}

double Elaborate::rate(const Run& run, const Detail& detail) {
    const double value = only_argument(detail, {run});
    return detail.transition->delay.law == Law::exponential_by_rate ? value : 1 / value;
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
        if (const net::Formula* length = net::length_of(*detail.transition);
            length != nullptr && !length->inspects_tokens() && length->evaluate(Variables{run}) == net::infinity) {
            return false;
        }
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
