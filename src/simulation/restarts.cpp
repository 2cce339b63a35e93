// Two reasons to start a clock anew although its transition stays enabled: its delay was infinite and the formula has
// changed, or it has clock=intermediate and a firing took its tokens away for a moment.
#include <algorithm>

#include "simulation/elaborate.hpp"

namespace pnsim::simulation {
namespace {

/// The values of the delay's arguments. One that asks about tokens differs from clock to clock, so it is represented
/// by the places and schedules that it reads.
void list_arguments(const Board& board, const net::Delay& delay, std::vector<double>& values) {
    const auto variable = [&](net::Op op, std::uint32_t index) { return board.variable(op, index); };
    const auto add = [&](const net::Formula& formula) {
        if (!formula.inspects_tokens()) return values.push_back(formula.evaluate(variable));
        for (const net::Instruction& step : formula.code()) {
            if (step.op == net::Op::tokens || step.op == net::Op::schedule)
                values.push_back(variable(step.op, step.index));
        }
    };
    values.clear();
    std::ranges::for_each(delay.values, add);
    std::ranges::for_each(delay.weights, add);
}

}  // namespace

void Elaborate::remember_arguments(const Run& run, Rank rank) {
    list_arguments(run, run.plan->details[rank].transition->delay, infinite_delay_arguments_[rank]);
}

bool Elaborate::forget_changed_arguments(const Run& run, Rank rank) {
    list_arguments(run, run.plan->details[rank].transition->delay, arguments_);
    if (arguments_ == infinite_delay_arguments_[rank]) return false;
    infinite_delay_arguments_[rank].clear();
    return true;
}

/// The clocks keep their claims, and count as the newest. Those that are no longer wanted are stopped first.
void Elaborate::redraw_infinite_delays(Run& run, Rank rank, Tokens wanted, Ticks virtual_now) {
    ClockBank& bank = bank_of(run, rank);
    set_running(run, rank, std::min(wanted, bank.running()), virtual_now);
    ClockId next = bank.oldest_running();
    for (Tokens left = bank.running(); left > 0; --left) {
        const ClockId id = std::exchange(next, bank[next].next);
        if (bank[id].delay < forever) continue;
        bank[id].delay = draw(run, rank, id);
        bank.restart(id, virtual_now + bank[id].delay);
    }
}

void Elaborate::find_interruptible(const Plan& plan) {
    for (Rank rank = plan.first_timed; rank < plan.transitions; ++rank) {
        const net::Transition& transition = *plan.details[rank].transition;
        if (transition.clock != ClockRule::intermediate || plan.actions[rank].timing != Timing::banked) continue;
        interruptible_.resize(plan.source);
        for (const PlaceId place : transition.needed_places()) interruptible_[place].push_back(rank);
    }
}

/// After the firing. Only the places that it refilled need a look: in any other, the intermediate marking has as many
/// tokens as the marking before or the marking after.
void Elaborate::restart_interrupted(Run& run, Rank fired) {
    intermediate_.clear();
    std::vector<Rank> concerned;
    for (const LinkPlan& link : run.plan->details[fired].links) {
        const Transfer& transfer = transfers_[link.index];
        if (transfer.gone == 0 || transfer.delivered == 0) continue;
        intermediate_.emplace_back(link.place, run.places[link.place].tokens - transfer.delivered);
        concerned.insert(concerned.end(), interruptible_[link.place].begin(), interruptible_[link.place].end());
    }
    std::ranges::sort(concerned);
    concerned.erase(std::unique(concerned.begin(), concerned.end()), concerned.end());
    run.forget_shared_terms();
    for (const Rank rank : concerned) {
        ClockBank& bank = bank_of(run, rank);
        if (bank.running() == 0) continue;
        const Tokens wanted = demand(run, rank).clocks;
        if (wanted == 0) continue;  // it is disabled, which stops its clocks anyway
        const Tokens surviving = degree_in_intermediate_marking(run, *run.plan->details[rank].transition);
        if (surviving >= bank.running()) continue;
        set_running(run, rank, std::min(wanted, surviving), bank.virtual_time(run.origin + run.now));
        refresh(run, rank, true);
    }
}

/// As far as the refilled places limit it. Weights that vary are read in the marking after the firing.
Tokens Elaborate::degree_in_intermediate_marking(const Run& run, const net::Transition& transition) const {
    Tokens degree = net::unlimited;
    for (const auto& [place, tokens] : intermediate_) {
        for (const net::Test& test : transition.tests) {
            if (test.place == place && tokens < test.low) return 0;
        }
        for (const net::VariableTest& test : transition.variable_tests) {
            if (test.place != place || test.kind != net::VariableTest::Kind::read) continue;
            if (tokens < net::as_tokens(test.threshold.evaluate(Variables{run})).value_or(net::unlimited)) return 0;
        }
        for (const net::Link& link : transition.links) {
            const Tokens weight = link.place == place ? count(link.take, {run}) : 0;
            if (weight > 0) degree = std::min(degree, tokens / weight);
        }
    }
    return degree;
}

}  // namespace pnsim::simulation
