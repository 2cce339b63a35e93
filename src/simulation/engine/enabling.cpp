// The part of GeneralRules that decides enabling. It evaluates a transition's formulas in the current state, and throws
// for values that have no meaning.
#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "net/expression/range.hpp"
#include "net/semantics/marking_rule.hpp"
#include "simulation/engine/general_rules.hpp"
#include "simulation/engine/needs.hpp"

namespace pnsim::simulation {
namespace {

constexpr const char* formula_hint = "Guard the transition against that marking, or use if(...), min(...) or max(...)";

[[noreturn, gnu::cold, gnu::noinline]] void throw_bad_value(const SimulationState& run_state,
                                                            const net::Formula& formula, double value) {
    if (std::isnan(value)) formula.throw_not_a_number(run_state.circumstances(), formula_hint);
    run_state.fail(formula, value < 0 ? "the value is negative" : "the value is infinite", formula_hint);
}

[[noreturn, gnu::cold, gnu::noinline]] void throw_bad_token_count(const SimulationState& run_state,
                                                                  const net::Formula& formula, double value) {
    run_state.fail(formula, "the value is " + net::why_not_tokens(value),
                   value > 0x1p53 ? "Bound it with min(...), or end the run sooner" : "Use floor(...) and max(0, ...)");
}

[[noreturn, gnu::cold, gnu::noinline]] void throw_weight_overflow(const SimulationState& run_state,
                                                                  const net::Formula& formula) {
    run_state.fail(formula, "the weights of parallel arcs overflow 64 bits", "Use smaller weights");
}

double checked(const SimulationState& run_state, const net::Formula& formula, double value, bool may_be_negative) {
    if (std::isnan(value) || (!may_be_negative && (value < 0 || value == net::infinity)))
        throw_bad_value(run_state, formula, value);
    return value;
}

Tokens checked_tokens(const SimulationState& run_state, const net::Formula& formula, double value) {
    if (const auto tokens = net::as_tokens(value)) return *tokens;
    throw_bad_token_count(run_state, formula, value);
}

/// Does the same as `checked_tokens`, but accepts infinity as no limit.
Tokens checked_limit(const SimulationState& run_state, const net::Formula& formula, double value) {
    return value == net::infinity ? net::unlimited : checked_tokens(run_state, formula, value);
}

/// Whether a draw is 0 with a probability above zero. Where that is in doubt, it is.
bool has_atom_at_zero(const net::DelayValues& delay) {
    if (!delay.has_atoms()) return false;
    switch (delay.law) {
        case Distribution::composed: return delay.composition->bounds(delay.values).low <= 0;
        case Distribution::beta: return delay.values[2] == 0;
        case Distribution::geometric:
        case Distribution::lognormal_by_logs: return false;
        case Distribution::normal:
        case Distribution::lognormal_by_moments:
        case Distribution::gamma_by_moments: return delay.values[0] == 0;
        case Distribution::exponential_by_rate:
        case Distribution::poisson:
        case Distribution::inverse: return true;
        default: return std::ranges::min(delay.values) == 0;
    }
}

/// Follows the clocks of one bank through the coming breakpoints, during which none of them advances.
struct FrozenClocks {
    Tokens finite = 0;  ///< How many of them, running or suspended, have a finite delay.
    Tokens needed_to_resume_a_spent_one = net::unlimited;

    /// Makes that many run. Returns whether a clock then draws a finite delay.
    bool run(Tokens wanted, bool delay_is_finite, Memory memory) {
        const bool draws = delay_is_finite && wanted > finite;
        if (draws || (wanted < finite && memory == Memory::resample)) finite = wanted;
        return draws;
    }
};

}  // namespace

/// The domain of net/semantics/firing_rule.hpp in which a value is a number of tokens in the current state of a run.
struct GeneralRules::RunDomain : net::CountArithmetic {
    const Variables& variables;
    bool holds = true;

    [[nodiscard]] Tokens tokens(PlaceId place) const { return variables.run.places[place].tokens; }
    [[nodiscard]] Tokens count(const net::Count& weight) const { return GeneralRules::count(weight, variables); }
    [[nodiscard]] Tokens threshold(const net::Formula& formula) const {
        return checked_limit(variables.run, formula, formula.evaluate(variables));
    }
    [[nodiscard]] static bool can_evaluate(const net::Formula& /*formula*/) { return true; }
    void require(Tokens truth, const auto&... /*obstacle*/) { holds = holds && truth != 0; }
};

Tokens GeneralRules::evaluate_count(const net::Count& count, const Variables& variables) {
    Tokens sum = count.fixed;
    for (const net::Formula& formula : count.variable) {
        if (__builtin_add_overflow(sum, checked_tokens(variables.run, formula, formula.evaluate(variables)), &sum)) {
            throw_weight_overflow(variables.run, formula);
        }
    }
    return sum;
}

bool GeneralRules::passes_formula_tests(const Run& run, const TransitionInfo& info) {
    const net::Transition& transition = *info.transition;
    const Variables variables{run};
    if (info.has_guard && checked(run, *info.guard, info.guard->evaluate(variables), true) == 0) return false;
    return std::ranges::all_of(transition.variable_tests, [&](const net::VariableTest& test) {
        RunDomain domain{{}, variables};
        net::require_threshold(test, domain);
        return domain.holds;
    });
}

/// Returns how many clocks the transition should have now: min(servers, enabling degree), or 0 if it is disabled.
GeneralRules::Demand GeneralRules::demand(Run& run, TransitionSlot slot) {
    const TransitionInfo& info = run.tables->transition_info[slot];
    const net::Transition& transition = *info.transition;
    const std::int64_t unmet = run.transitions[slot].unmet;
    if (static_cast<std::uint32_t>(unmet) != 0) return {};
    Tokens clocks = run.degree(info);
    if (info.has_formula_tests) {
        if (!passes_formula_tests(run, info)) return {};
        if (info.join != nullptr && customer_tracker_.match(info) == none) return {};
        bool has_inputs = !info.inputs.empty();
        for (const EffectInfo& effect : info.effects) {
            const Tokens weight = effect.effect->pre.is_constant() ? 0 : count(effect.effect->pre, {run});
            if (weight == 0) continue;
            if (run.places[effect.counted_in].tokens < weight) return {};
            clocks = std::min(clocks, run.places[effect.counted_in].tokens / weight);
            has_inputs = true;
        }
        if (!has_inputs) clocks = std::min<Tokens>(clocks, 1);
        if (unmet == 0 && info.has_room_formulas && !has_room(run, info)) return {.lacks_room = true};
        for (const net::Formula& servers : transition.servers.variable) {
            clocks = std::min(clocks, checked_limit(run, servers, servers.evaluate(Variables{run})));
        }
    }
    return unmet == 0 ? Demand{.clocks = clocks} : Demand{.lacks_room = true};
}

/// Whether the outputs fit their places, where the weight or the capacity varies.
bool GeneralRules::has_room(Run& run, const TransitionInfo& info) {
    return std::ranges::all_of(info.effects, [&](const EffectInfo& effect) {
        if (!effect.effect->has_varying_room() || effect.capacity == net::unlimited) return true;
        const Variables variables{run, attributes_of_earliest(run, info)};
        const auto moved = net::transfer(*run.tables->net, *effect.effect, RunDomain{{}, variables});
        return moved.offered <= moved.room;
    });
}

Tokens GeneralRules::scheduled_capacity(const Run& run, const net::ArcEffect& effect) {
    const Variables variables{run};
    return net::capacity_for(*run.tables->net, effect, RunDomain{{}, variables});
}

/// The values are valid until the next firing.
const double* GeneralRules::draw_weights(Run& run, TransitionSlot slot, const TokenAttributes& attributes) {
    const TransitionInfo& info = run.tables->transition_info[slot];
    drawn_weights_.clear();
    for (std::size_t i = 0; i < info.weight_samplers.size(); ++i) {
        drawn_weights_.push_back(info.weight_samplers[i].draw(Variables{run, attributes}, run.streams[slot].choice));
        if (std::isnan(drawn_weights_.back()))
            throw_bad_value(run, info.transition->drawn_weights[i].whole(), net::not_a_number);
    }
    if (run.controls.is_on()) run.controls.note_batch(slot, drawn_weights_.front());
    return drawn_weights_.data();
}

GeneralRules::TokenAttributes GeneralRules::attributes_of_earliest(Run& run, const TransitionInfo& info) {
    if (!info.inspects_tokens) return {};
    return attributes_of_clock(run, info, info.claims ? banks_[info.bank].earliest() : none);
}

double GeneralRules::priority(Run& run, TransitionSlot slot) {
    const TransitionInfo& info = run.tables->transition_info[slot];
    const net::Formula& formula = info.transition->priority;
    if (formula.is_constant()) return formula.constant();
    return checked(run, formula, formula.evaluate(Variables{run, attributes_of_earliest(run, info)}), true);
}

double GeneralRules::weight(Run& run, TransitionSlot slot) {
    const TransitionInfo& info = run.tables->transition_info[slot];
    const net::Formula& formula = info.transition->weight;
    const Variables variables{run, formula.inspects_tokens() ? attributes_of_earliest(run, info) : TokenAttributes{}};
    return checked(run, formula, formula.evaluate(variables), false);
}

/// A clock keeps its pace unless the speed reads the state too, or the attributes can change while it runs.
void GeneralRules::set_paces(Run& run, TransitionSlot slot, Ticks virtual_now) {
    const TransitionInfo& info = run.tables->transition_info[slot];
    const net::Formula& formula = info.transition->speed;
    ClockBank& bank = banks_[info.bank];
    ClockId first = info.paces_change ? bank.oldest_running() : none;
    for (ClockId id = bank.newest_running(); !info.paces_change && id != none && !bank[id].has_pace;
         id = bank[id].previous)
        first = id;
    // Clocks that run out together fire in the order in which they were queued. So once one has been queued again, all
    // that started after it are too.
    bool requeues = false;
    for (ClockId id = first; id != none; id = bank[id].next) {
        const Variables variables{run, attributes_of_clock(run, info, id)};
        const double pace = checked(run, formula, formula.evaluate(variables), false);
        requeues = requeues || pace != bank[id].pace;
        bank[id].has_pace = true;
        if (requeues) bank.set_pace(id, pace, virtual_now);
    }
    run.frozen[slot].change(static_cast<double>(bank.standing_still()), run.stamp);
}

double GeneralRules::speed(const Run& run, const TransitionInfo& info) {
    return checked(run, *info.speed, info.speed->evaluate(Variables{run}), false);
}

void GeneralRules::evaluate_delay(const net::Delay& delay, const Variables& variables) {
    delay.evaluate(delay_, variables);
    // An infinite mean or scale makes the delay infinite, whatever the other arguments are.
    if (!is_exponential(delay.law) && delay_.is_never()) return;
    const std::string fault = delay_.fault();
    if (fault.empty()) return;
    for (const auto* formulas : {&delay.values, &delay.weights}) {
        for (const net::Formula& formula : *formulas) {
            if (formula.uses(net::Op::entry) && std::isnan(formula.evaluate(variables)))
                throw_bad_value(variables.run, formula, net::not_a_number);
        }
    }
    variables.run.fail(delay.values[0], fault, formula_hint);
}

/// Evaluates what the start of a hold saves for its later parts, and returns the index of the values in their pool.
std::uint32_t GeneralRules::save_values(const net::Transition& start, const Variables& variables) {
    const std::uint32_t index = saved_values_.acquire();
    std::vector<double>& values = saved_values_[index];
    values.clear();
    for (const net::SavedValue& saved : start.saves) {
        values.push_back(saved.value.evaluate(variables));
        if (saved.is_weight) checked_tokens(variables.run, saved.value, values.back());
    }
    return index;
}

/// Evaluates the argument of a fixed or an exponential delay. For a bad value, `evaluate_delay` throws the error.
double GeneralRules::only_argument(const TransitionInfo& info, const Variables& variables) {
    const double value = info.argument->evaluate(variables);
    if (!(value >= 0)) evaluate_delay(info.transition->delay, variables);
    return value;
}

double GeneralRules::rate(const Run& run, const TransitionInfo& info) {
    const double value = only_argument(info, {run});
    return info.transition->delay.law == Distribution::exponential_by_rate ? value : 1 / value;
}

void GeneralRules::pass_breakpoint(Run& run) {
    earlier_values_ = run.schedule_values;
    breakpoint_ = schedule_cursors_.next_breakpoint();
    breakpoint_applied_at_ = run.origin + run.now;
    schedule_cursors_.pass_breakpoint(*run.tables, run.schedule_values);
}

/// Whether a clock that started now could have a delay of 0. Where that depends on its tokens, any might be meant.
bool GeneralRules::delay_may_be_zero(const Run& run, const TransitionInfo& info) {
    const net::Delay& delay = info.transition->delay;
    const auto rounds_to_zero = [&](double length) { return !(length > 0) || run.tables->timebase.ticks(length) == 0; };
    if (!delay_inspects_tokens(*info.transition)) {
        delay.evaluate(delay_, Variables{run});
        return delay.law == Distribution::fixed ? rounds_to_zero(delay_.values[0]) : has_atom_at_zero(delay_);
    }
    if (delay.law != Distribution::fixed) return true;
    const auto range = net::interpret<net::Range>(delay.values[0], [&](const net::Instruction& leaf) {
        const bool is_known = leaf.op == net::Op::tokens || leaf.op == net::Op::schedule;
        return is_known ? net::Range::point(run.variable(leaf.op, leaf.index))
                        : net::range_of_leaf(*run.tables->net, leaf);
    });
    return rounds_to_zero(range.low);
}

bool GeneralRules::schedule_will_enable(Run& run) {
    constexpr int max_breakpoints = 1'000'000;  // Beyond these, the run goes on until its budget ends.
    const EngineTables& tables = *run.tables;
    // A clock may draw a finite delay while its speed is 0, and run when its formula has become infinite.
    std::unordered_map<TransitionSlot, FrozenClocks> frozen;
    for (const TransitionSlot slot : tables.scheduled) {
        if (slot >= tables.transitions || run.transitions[slot].hot.timing != Timing::general) continue;
        if (tables.transition_info[slot].varying_rate) continue;
        ClockBank& bank = bank_of(run, slot);
        frozen[slot] = {bank.count_finite(), bank.needed_to_resume_a_spent_clock()};
    }
    const auto can_start = [&](TransitionSlot slot) {
        if (slot >= tables.transitions) return false;
        const Tokens wanted = demand(run, slot).clocks;
        if (slot < tables.first_timed) return wanted > 0;
        const TransitionInfo& info = tables.transition_info[slot];
        if (info.constant_delay && info.sampler.delay().is_never()) return false;
        const net::Formula* length = net::length_of(*info.transition);
        bool is_finite = wanted > 0 && (length == nullptr || length->inspects_tokens() ||
                                        length->evaluate(Variables{run}) != net::infinity);
        if (const auto found = frozen.find(slot); found != frozen.end()) {
            FrozenClocks& kept = found->second;
            // A clock that has nothing left runs out even at speed 0.
            const bool draws = kept.run(wanted, is_finite, info.transition->memory);
            if (wanted >= kept.needed_to_resume_a_spent_one || (draws && delay_may_be_zero(run, info))) return true;
            is_finite = kept.finite > 0;
        }
        return wanted > 0 && is_finite && speed(run, info) > 0 && (!info.varying_rate || rate(run, info) > 0);
    };
    ScheduleCursors ahead = schedule_cursors_;
    const std::vector<double> values = run.schedule_values;
    bool found = false;
    // A delay that is drawn late in one cycle may run only early in the next.
    for (int cycle = 0; cycle < 2 && !found && ahead.next_breakpoint() < forever; ++cycle) {
        const Ticks end = ahead.end_of_first_cycle(tables);
        for (int looked = 0; !found && ahead.next_breakpoint() < end; ++looked) {
            ahead.pass_breakpoint(tables, run.schedule_values);
            found = looked > max_breakpoints || std::ranges::any_of(tables.scheduled, can_start);
        }
    }
    run.schedule_values = values;
    return found;
}

}  // namespace pnsim::simulation
