// Sums the rewards of a chain's states, each weighted by the time that is spent there.
#include "markov/rewards.hpp"

#include <algorithm>

#include "metrics/measurements.hpp"

namespace pnsim::markov {
namespace {

/// A flow with more tokens than this gets no distribution.
constexpr Tokens longest_distribution = 10'000'000;

void add_state(const RewardSum& sum, const Ctmc& chain, StateId state, const Weights& weights, Firings& firings,
               Rewards& rewards) {
    const double weight = weights.time[state];
    const double at_end = weights.at_end.empty() ? 0 : weights.at_end[state];
    if (weight == 0 && at_end == 0) return;
    firings.visit(state);
    const Marking& marking = firings.marking();
    for (std::size_t i = 0; i < firings.transitions().size(); ++i)
        sum.add_firings(firings.transitions()[i], marking, weight * firings.rates()[i], rewards);
    sum.add_marking(marking, chain.takes_time(state) ? weight : 0, at_end, rewards,
                    chain.kinds[state] == StateKind::dead);
}

Rewards sum_over_states(const CompiledNet& net, const RewardSum& sum, Ctmc& chain, const Weights& weights) {
    // Short sums lose less to rounding, and the pieces do not depend on the threads.
    const std::size_t piece = std::max<std::size_t>(4096, chain.size() / 256);
    std::vector<Rewards> parts((chain.size() + piece - 1) / piece, Rewards(net));
    chain.explorer.pool().for_each(parts.size(), [&](std::size_t i) {
        Firings firings(chain.explorer);
        Rewards part(net);
        for (auto state = static_cast<StateId>(i * piece); state < std::min<std::size_t>(chain.size(), (i + 1) * piece);
             ++state) {
            add_state(sum, chain, state, weights, firings, part);
        }
        parts[i] = std::move(part);
    });
    Rewards all(net);
    for (const Rewards& part : parts) all.add(part);
    sum.finish(all);
    return all;
}

}  // namespace

RewardSum::RewardSum(const CompiledNet& net, PlaceId unlisted)
    : net_(net), unlisted_(unlisted), with_running_clocks_(net) {
    for (TransitionId t = 0; t < net.transitions.size(); ++t) {
        const net::Transition& own = net.transitions[t];
        const bool steady = is_exponential(own.delay.law) && own.delay.is_constant() && own.speed.is_constant();
        clock_rates_.push_back(own.is_timed() && steady ? own.speed.constant() * own.delay.constants().rate() : 0);
        if (own.is_timed() && clock_rates_[t] == 0) varying_rates_.push_back(t);
        has_constant_effect_.push_back(own.when_full == WhenFull::wait && own.has_constant_arcs());
        if (can_be_blocked(net, own)) blockable_.push_back(t);
        with_running_clocks_.transitions[t].speed = net::Formula(1);
        with_running_clocks_.transitions[t].delay = {.values = {net::Formula(1)}};
    }
    without_capacities_ = with_running_clocks_;
    for (net::Place& place : without_capacities_.places) place.capacity = net::unlimited;
}

void RewardSum::add_firings(TransitionId transition, const Marking& marking, double firings, Rewards& rewards) const {
    if (transition >= net_.transitions.size()) return;
    rewards.transitions[transition].firings.value += firings;
    if (has_constant_effect_[transition]) return;
    const net::MarkingRule rule(net_, marking);
    for (std::size_t i = 0; i < net_.transitions[transition].effects.size(); ++i) {
        const net::ArcEffect& effect = net_.transitions[transition].effects[i];
        const auto [left, offered, room, put] = rule.transfer(transition, effect);
        const Tokens taken = marking[effect.place] - left;
        const Tokens stay = std::min(taken, put);
        Rewards::ArcEffect& moves = rewards.transitions[transition].effects[i];
        moves.removed.value += firings * static_cast<double>(taken - stay);
        moves.added.value += firings * static_cast<double>(put - stay);
        moves.lost.value += firings * static_cast<double>(offered - put);
    }
}

void RewardSum::add_marking(const Marking& marking, double time, double at_end, Rewards& rewards, bool is_dead) const {
    for (PlaceId p = 0; p < net_.places.size(); ++p) {
        rewards.max_tokens[p] = std::max(rewards.max_tokens[p], marking[p]);
        rewards.min_tokens[p] = std::min(rewards.min_tokens[p], marking[p]);
        rewards.places[p].area.value += time * static_cast<double>(marking[p]);
        rewards.places[p].at_end.value += at_end * static_cast<double>(marking[p]);
        if (time > 0 && p != unlisted_)
            Rewards::tally(rewards.time_with_tokens[p], marking[p], time, metrics::longest_token_distribution);
    }
    if (time == 0 && at_end == 0) return;
    rewards.time.value += time;
    if (!is_dead) rewards.life.value += time;
    add_observations(marking, time, at_end, rewards);
}

void RewardSum::add_observations(const Marking& marking, double time, double at_end, Rewards& rewards) const {
    const net::MarkingRule rule(net_, marking);
    for (std::size_t i = 0; i < net_.statistics.size(); ++i) {
        const double value = net_.statistics[i].state.evaluate(
            [&](net::Op, std::uint32_t place) { return static_cast<double>(marking[place]); });
        net_.statistics[i].state.require_subscripts_in_range(time > 0 || at_end > 0 ? value : 0);
        if (time > 0) rewards.statistics[i].area.value += time * value;
        if (at_end > 0) rewards.statistics[i].at_end.value += at_end * value;
    }
    if (time == 0) return;
    for (net::FlowId f = 0; f < net_.flows.size(); ++f) {
        Tokens inside = 0;
        for (const PlaceId place : net_.flows[f].places) inside += std::min(marking[place], longest_distribution);
        if (unlisted_ == none || !net_.holds(f, unlisted_))
            Rewards::tally(rewards.time_with[f], inside, time, longest_distribution);
    }
    const net::MarkingRule running(with_running_clocks_, marking);
    for (const TransitionId t : varying_rates_) {
        if (!running.is_enabled(t)) continue;
        const double busy = time * static_cast<double>(rule.clocks(t));
        rewards.transitions[t].busy.value += busy;
        if (rule.value(net_.transitions[t].speed) == 0) rewards.transitions[t].stopped.value += busy;
    }
    for (const TransitionId t : blockable_) {
        const bool blocked = !running.is_enabled(t) && net::MarkingRule(without_capacities_, marking).is_enabled(t);
        if (blocked) rewards.transitions[t].blocked.value += time;
    }
}

void RewardSum::finish(Rewards& rewards) const {
    for (TransitionId t = 0; t < net_.transitions.size(); ++t) {
        Rewards::Transition& own = rewards.transitions[t];
        if (clock_rates_[t] > 0) own.busy = own.firings * (1 / clock_rates_[t]);
        for (std::size_t i = 0; has_constant_effect_[t] && i < own.effects.size(); ++i) {
            const auto change = static_cast<double>(net_.transitions[t].effects[i].change());
            (change < 0 ? own.effects[i].removed : own.effects[i].added) = own.firings * std::abs(change);
        }
    }
}

Rewards::Rewards(const CompiledNet& net)
    : places(net.places.size()),
      statistics(net.statistics.size()),
      time_with(net.flows.size()),
      time_with_tokens(net.places.size()),
      max_tokens(net.places.size()),
      min_tokens(net.places.size(), net::unlimited) {
    for (const net::Transition& own : net.transitions)
        transitions.push_back({.effects = std::vector<ArcEffect>(own.effects.size())});
}

double Rewards::widen_by(const Rewards& rougher, double remaining_share) {
    double greatest = 0;
    pair_with(rougher, [&](ValueWithError& mine, const ValueWithError& theirs) {
        double distance = std::abs(mine.value - theirs.value);
        if (remaining_share > 1 || distance < 0.01 * std::abs(mine.value)) distance *= remaining_share;
        if (distance > 2 * (mine.error + theirs.error)) greatest = std::max(greatest, distance / std::abs(mine.value));
        mine.error += distance;
    });
    return greatest;
}

void Rewards::add_relative_error(double share) {
    pair_with(*this,
              [&](ValueWithError& amount, const ValueWithError&) { amount.error += share * std::abs(amount.value); });
}

bool Rewards::allow_for_hidden_events(const CompiledNet& net, double boundary_mass) {
    bool is_any_hidden = false;
    const auto allow = [&](ValueWithError& amount, double scale) {
        if (amount.value != 0) return;
        amount.error += boundary_mass * scale;
        is_any_hidden = true;
    };
    for (std::size_t i = 0; i < net.statistics.size(); ++i) {
        const net::Statistic::Kind kind = net.statistics[i].kind;
        if (kind == net::Statistic::Kind::mean) allow(statistics[i].area, time.value);
        if (kind == net::Statistic::Kind::final) allow(statistics[i].at_end, 1);
    }
    double firings = 0;
    for (const Transition& transition : transitions) firings += transition.firings.value;
    for (Transition& transition : transitions) allow(transition.firings, firings);
    return is_any_hidden;
}

void Rewards::add(const Rewards& part) {
    pair_with(part, [](ValueWithError& sum, const ValueWithError& more) { sum += more; });
    for (std::size_t p = 0; p < max_tokens.size(); ++p) {
        max_tokens[p] = std::max(max_tokens[p], part.max_tokens[p]);
        min_tokens[p] = std::min(min_tokens[p], part.min_tokens[p]);
    }
    for (const auto list : {&Rewards::time_with, &Rewards::time_with_tokens}) {
        for (std::size_t i = 0; i < (this->*list).size(); ++i) {
            std::vector<double>& sums = (this->*list)[i];
            sums.resize(std::max(sums.size(), (part.*list)[i].size()));
            std::ranges::transform((part.*list)[i], sums, sums.begin(), std::plus{});
        }
    }
}

void Rewards::divide_times_by(double divisor) {
    time.value /= divisor;
    life.value /= divisor;
    for (std::vector<Level>* levels : {&places, &statistics}) {
        for (Level& level : *levels) level.area.value /= divisor;
    }
    for (Transition& transition : transitions) {
        for (ValueWithError* amount : {&transition.busy, &transition.stopped, &transition.blocked})
            amount->value /= divisor;
    }
    for (auto* lists : {&time_with, &time_with_tokens}) {
        for (std::vector<double>& times : *lists) {
            for (double& one : times) one /= divisor;
        }
    }
}

void Rewards::come_after(const Rewards& earlier, const CompiledNet& net, const std::vector<bool>& dropped) {
    is_a_part = true;
    for (PlaceId p = 0; p < places.size(); ++p) {
        max_tokens[p] = std::max(max_tokens[p], earlier.max_tokens[p]);
        if (dropped[p]) places[p].at_end = earlier.places[p].at_end;
    }
    for (TransitionId t = 0; t < transitions.size(); ++t) {
        for (std::size_t i = 0; i < transitions[t].effects.size(); ++i) {
            const PlaceId place = net.transitions[t].effects[i].place;
            if (dropped[place]) places[place].at_end += earlier.transitions[t].effects[i].added;
        }
    }
}

Rewards rewards_of(const CompiledNet& net, Ctmc& chain, const SojournTimes& sojourn_times) {
    const RewardSum sum(net);
    Rewards rewards = sum_over_states(net, sum, chain, sojourn_times.best);
    rewards.has_several_classes = !sojourn_times.finite && sojourn_times.closed_classes > 1;
    if (sojourn_times.rough) rewards.widen_by(sum_over_states(net, sum, chain, *sojourn_times.rough));
    rewards.add_relative_error(sojourn_times.error);
    return rewards;
}

}  // namespace pnsim::markov
