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
    /// Adds to each error the distance from a less accurate solution. If that is under 1% of the value, only
    /// `remaining_share` of it is added. Returns the greatest relative addition that the earlier errors do not explain.
    double widen_by(const Rewards& rougher, double remaining_share = 1);
    /// Makes these the rewards of the interval after `earlier`. `dropped` marks the counters that were left out of the
    /// chain, whose tokens so far carry over.
    void come_after(const Rewards& earlier, const CompiledNet& net, const std::vector<bool>& dropped);

    ValueWithError time;
    ValueWithError life;  ///< the time before the net dies
    std::vector<Level> places;
    std::vector<Level> statistics;
    std::vector<Transition> transitions;
    std::vector<std::vector<double>> time_with;  ///< by flow, and by its tokens
    Marking max_tokens;
    Marking min_tokens;
    std::vector<PlaceId> keeps_tokens;  ///< the places in which the order of the customers may let some wait for ever
    bool is_a_part = false;             ///< of a run, which began earlier
    bool has_several_classes = false;   ///< it mixes the steady states of several closed classes
};

/// Computes the rewards. `net` is the original net, before its delays were expanded into exponential phases.
[[nodiscard]] Rewards rewards_of(const CompiledNet& net, Ctmc& chain, const SojournTimes& sojourn_times);

}  // namespace pnsim::markov
