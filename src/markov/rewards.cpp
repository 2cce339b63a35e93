// Sums the rewards of a chain's states, each weighted by the time that is spent there.
#include "markov/rewards.hpp"

#include <algorithm>

namespace pnsim::markov {
namespace {

/// A flow with more tokens than this gets no distribution.
constexpr Tokens longest_distribution = 10'000'000;

/// Adds up the rewards state by state. Those that follow from a transition's number of firings are derived at the end.
class RewardSum {
public:
    RewardSum(const CompiledNet& net, Ctmc& chain) : net_(net), chain_(chain), with_running_clocks_(net) {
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

    Rewards sum(const Weights& weights) {
        // Short sums lose less to rounding, and the pieces do not depend on the threads.
        const std::size_t piece = std::max<std::size_t>(4096, chain_.size() / 256);
        std::vector<Rewards> parts((chain_.size() + piece - 1) / piece, Rewards(net_));
        chain_.explorer.pool().for_each(parts.size(), [&](std::size_t i) {
            Firings firings(chain_.explorer);
            Rewards part(net_);
            for (auto state = static_cast<StateId>(i * piece);
                 state < std::min<std::size_t>(chain_.size(), (i + 1) * piece); ++state) {
                add_state(state, weights, firings, part);
            }
            parts[i] = std::move(part);
        });
        Rewards all(net_);
        for (const Rewards& part : parts) merge(part, all);
        for (TransitionId t = 0; t < net_.transitions.size(); ++t) {
            Rewards::Transition& rewards = all.transitions[t];
            if (clock_rates_[t] > 0) rewards.busy = rewards.firings * (1 / clock_rates_[t]);
            for (std::size_t i = 0; has_constant_effect_[t] && i < rewards.effects.size(); ++i) {
                const auto change = static_cast<double>(net_.transitions[t].effects[i].change());
                (change < 0 ? rewards.effects[i].removed : rewards.effects[i].added) =
                    rewards.firings * std::abs(change);
            }
        }
        return all;
    }

private:
    static void merge(const Rewards& part, Rewards& all) {
        all.pair_with(part, [](ValueWithError& sum, const ValueWithError& more) { sum += more; });
        for (std::size_t p = 0; p < all.max_tokens.size(); ++p) {
            all.max_tokens[p] = std::max(all.max_tokens[p], part.max_tokens[p]);
            all.min_tokens[p] = std::min(all.min_tokens[p], part.min_tokens[p]);
        }
        for (std::size_t f = 0; f < all.time_with.size(); ++f) {
            std::vector<double>& sums = all.time_with[f];
            sums.resize(std::max(sums.size(), part.time_with[f].size()));
            std::ranges::transform(part.time_with[f], sums, sums.begin(), std::plus{});
        }
    }

    void add_state(StateId state, const Weights& weights, Firings& firings, Rewards& rewards) const {
        const double weight = weights.time[state];
        const double at_end = weights.at_end.empty() ? 0 : weights.at_end[state];
        if (weight == 0 && at_end == 0) return;
        firings.visit(state);
        const Marking& marking = firings.marking();
        for (std::size_t i = 0; i < firings.transitions().size(); ++i) {
            const TransitionId t = firings.transitions()[i];
            if (t >= net_.transitions.size()) continue;  // a change of phase
            rewards.transitions[t].firings.value += weight * firings.rates()[i];
            if (!has_constant_effect_[t]) add_moves(t, marking, weight * firings.rates()[i], rewards);
        }
        const double time = chain_.takes_time(state) ? weight : 0;
        for (PlaceId p = 0; p < net_.places.size(); ++p) {
            rewards.max_tokens[p] = std::max(rewards.max_tokens[p], marking[p]);
            rewards.min_tokens[p] = std::min(rewards.min_tokens[p], marking[p]);
            rewards.places[p].area.value += time * static_cast<double>(marking[p]);
            rewards.places[p].at_end.value += at_end * static_cast<double>(marking[p]);
        }
        if (!chain_.takes_time(state)) return;
        rewards.time.value += time;
        if (chain_.kinds[state] != StateKind::dead) rewards.life.value += time;
        add_observations(marking, time, at_end, rewards);
    }

    void add_observations(const Marking& marking, double time, double at_end, Rewards& rewards) const {
        const net::MarkingRule rule(net_, marking);
        for (std::size_t i = 0; i < net_.statistics.size(); ++i) {
            const double value = net_.statistics[i].state.evaluate(
                [&](net::Op, std::uint32_t place) { return static_cast<double>(marking[place]); });
            net_.statistics[i].state.require_subscripts_in_range(time > 0 || at_end > 0 ? value : 0);
            if (time > 0) rewards.statistics[i].area.value += time * value;
            if (at_end > 0) rewards.statistics[i].at_end.value += at_end * value;
        }
        if (time == 0) return;
        for (std::size_t f = 0; f < net_.flows.size(); ++f) {
            Tokens inside = 0;
            for (const PlaceId place : net_.flows[f].places) inside += std::min(marking[place], longest_distribution);
            if (inside >= longest_distribution) continue;
            if (inside >= std::ssize(rewards.time_with[f])) rewards.time_with[f].resize(inside + 1);
            rewards.time_with[f][inside] += time;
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

    void add_moves(TransitionId t, const Marking& marking, double firings, Rewards& rewards) const {
        const net::MarkingRule rule(net_, marking);
        for (std::size_t i = 0; i < net_.transitions[t].effects.size(); ++i) {
            const net::ArcEffect& effect = net_.transitions[t].effects[i];
            const auto [left, offered, room, put] = rule.transfer(t, effect);
            const Tokens taken = marking[effect.place] - left;
            const Tokens stay = std::min(taken, put);
            Rewards::ArcEffect& moves = rewards.transitions[t].effects[i];
            moves.removed.value += firings * static_cast<double>(taken - stay);
            moves.added.value += firings * static_cast<double>(put - stay);
            moves.lost.value += firings * static_cast<double>(offered - put);
        }
    }

    const CompiledNet& net_;
    Ctmc& chain_;
    /// The net with all speeds and delays set to 1, so that a transition whose clock stands still counts as enabled.
    CoreNet with_running_clocks_;
    /// The same net without capacities, which shows whether only a full place blocks a transition.
    CoreNet without_capacities_;
    std::vector<double> clock_rates_;  ///< by transition: the rate of one clock, or 0 if it varies
    /// For each transition, whether all its firings move the same numbers of tokens.
    std::vector<bool> has_constant_effect_;
    /// The timed transitions without a constant clock rate, whose busy time must be summed state by state.
    std::vector<TransitionId> varying_rates_;
    std::vector<TransitionId> blockable_;
};

}  // namespace

Rewards::Rewards(const CompiledNet& net)
    : places(net.places.size()),
      statistics(net.statistics.size()),
      time_with(net.flows.size()),
      max_tokens(net.places.size()),
      min_tokens(net.places.size(), net::unlimited) {
    for (const net::Transition& own : net.transitions)
        transitions.push_back({.effects = std::vector<ArcEffect>(own.effects.size())});
}

double Rewards::widen_by(const Rewards& rougher, double remaining_share) {
    double greatest = 0;
    pair_with(rougher, [&](ValueWithError& mine, const ValueWithError& theirs) {
        double distance = std::abs(mine.value - theirs.value);
        if (distance < 0.01 * std::abs(mine.value)) distance *= remaining_share;
        if (distance > 2 * (mine.error + theirs.error)) greatest = std::max(greatest, distance / std::abs(mine.value));
        mine.error += distance;
    });
    return greatest;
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
    RewardSum summation(net, chain);
    Rewards rewards = summation.sum(sojourn_times.best);
    rewards.has_several_classes = !sojourn_times.finite && sojourn_times.closed_classes > 1;
    if (sojourn_times.rough) rewards.widen_by(summation.sum(*sojourn_times.rough));
    rewards.pair_with(rewards, [&](ValueWithError& amount, const ValueWithError&) {
        amount.error += sojourn_times.error * std::abs(amount.value);
    });
    return rewards;
}

}  // namespace pnsim::markov
