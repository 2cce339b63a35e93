// The expected rewards of a chain: the sums over its states from which the figures of a report follow.
#pragma once

#include <cmath>
#include <vector>

#include "markov/sojourn_times.hpp"

namespace pnsim::markov {

/// A number with its absolute error.
struct ValueWithError {
    double value = 0;
    double error = 0;

    ValueWithError& operator+=(const ValueWithError& other) {
        return *this = {value + other.value, error + other.error};
    }
    friend ValueWithError operator-(const ValueWithError& a, const ValueWithError& b) {
        return {a.value - b.value, a.error + b.error};
    }
    friend ValueWithError operator*(const ValueWithError& a, double factor) {
        return {a.value * factor, a.error * std::abs(factor)};
    }
    friend ValueWithError operator/(const ValueWithError& a, const ValueWithError& b) {
        const double ratio = a.value / b.value;
        return {ratio, (a.error + std::abs(ratio) * b.error) / std::abs(b.value)};
    }
};

constexpr ValueWithError not_known{net::not_a_number, net::not_a_number};

/// Expected values over one run or, in the steady state, over one unit of time. The indices are those of the compiled
/// net.
struct Rewards {
    /// The integral of a quantity over time, and its value at the end.
    struct Level {
        ValueWithError area, at_end;
    };
    /// The tokens that a transition removed from one place, added to it, and lost because it was full.
    struct ArcEffect {
        ValueWithError removed, added, lost;
    };
    /// A transition's firings, the time of its servers (in all, and at speed 0), and the time that it was blocked.
    struct Transition {
        ValueWithError firings, busy, stopped, blocked;
        std::vector<ArcEffect> effects;
    };

    explicit Rewards(const CompiledNet& net);

    /// Calls `visit(mine, theirs)` for each reward and its counterpart in `other`.
    template <class Visit>
    void pair_with(const Rewards& other, const Visit& visit) {
        visit(time, other.time);
        visit(life, other.life);
        for (const auto list : {&Rewards::places, &Rewards::statistics}) {
            for (std::size_t i = 0; i < (this->*list).size(); ++i) {
                for (const auto field : {&Level::area, &Level::at_end})
                    visit((this->*list)[i].*field, (other.*list)[i].*field);
            }
        }
        for (std::size_t t = 0; t < transitions.size(); ++t) {
            Transition& mine = transitions[t];
            const Transition& theirs = other.transitions[t];
            for (const auto field :
                 {&Transition::firings, &Transition::busy, &Transition::stopped, &Transition::blocked}) {
                visit(mine.*field, theirs.*field);
            }
            for (std::size_t i = 0; i < mine.effects.size(); ++i) {
                for (const auto field : {&ArcEffect::removed, &ArcEffect::added, &ArcEffect::lost}) {
                    visit(mine.effects[i].*field, theirs.effects[i].*field);
                }
            }
        }
    }
    /// Adds to each error the distance from a less accurate solution. If that is under 1% of the value, or if
    /// `remaining_share` is above 1, it is multiplied by that share first. Returns the greatest relative addition that
    /// the earlier errors do not explain.
    double widen_by(const Rewards& rougher, double remaining_share = 1);
    void add_relative_error(double share);
    /// An event that happens only beyond a truncation, as in mean(#queue > 100), is 0 within it. So each reward that is
    /// 0 gets the boundary mass as its error. Returns whether there is any.
    bool allow_for_hidden_events(const CompiledNet& net, double boundary_mass);
    /// Adds the rewards of other states.
    void add(const Rewards& part);
    /// Converts the integrals over time to a unit that is so many times longer.
    void divide_times_by(double divisor);
    /// Adds to an entry of a distribution, unless it lies at or past `limit`.
    static void tally(std::vector<double>& times, Tokens tokens, double time, Tokens limit) {
        if (tokens >= std::ssize(times)) {
            if (tokens >= limit) return;
            times.resize(tokens + 1);
        }
        times[tokens] += time;
    }
    /// Makes these the rewards of the interval after `earlier`. `dropped` marks the counters that were left out of the
    /// chain, whose tokens so far carry over.
    void come_after(const Rewards& earlier, const CompiledNet& net, const std::vector<bool>& dropped);

    ValueWithError time;
    ValueWithError life;  ///< the time before the net dies
    std::vector<Level> places;
    std::vector<Level> statistics;
    std::vector<Transition> transitions;
    std::vector<std::vector<double>> time_with;         ///< by flow, and by its tokens
    std::vector<std::vector<double>> time_with_tokens;  ///< by place, and by its tokens
    Marking max_tokens;
    Marking min_tokens;
    std::vector<PlaceId> keeps_tokens;  ///< the places in which the order of the customers may let some wait for ever
    bool is_a_part = false;             ///< of a run, which began earlier
    bool has_several_classes = false;   ///< it mixes the steady states of several closed classes
};

/// Adds up the rewards marking by marking, for every method. Its functions may be called by several threads at once.
class RewardSum {
public:
    /// `net` is the original net. The place `unlisted`, and the flows that hold it, get no distribution.
    explicit RewardSum(const CompiledNet& net, PlaceId unlisted = none);

    /// Counts firings of a transition in a marking. A change of phase, which the net has no transition for, is ignored.
    void add_firings(TransitionId transition, const Marking& marking, double firings, Rewards& rewards) const;
    /// Counts the time in a marking, which is 0 if it is vanishing, and the probability of ending in it.
    void add_marking(const Marking& marking, double time, double at_end, Rewards& rewards, bool is_dead = false) const;
    /// Derives the rewards that follow from the numbers of firings. Call it once, on the sum of all.
    void finish(Rewards& rewards) const;

private:
    void add_observations(const Marking& marking, double time, double at_end, Rewards& rewards) const;

    const CompiledNet& net_;
    PlaceId unlisted_;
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

/// Computes the rewards of a chain. `net` is the original net, before its delays were expanded into exponential phases.
[[nodiscard]] Rewards rewards_of(const CompiledNet& net, Ctmc& chain, const SojournTimes& sojourn_times);

}  // namespace pnsim::markov
