// Chooses among transitions that are due at one instant: by priority, then at random by weight.
#pragma once

#include "simulation/elaborate.hpp"
#include "simulation/state.hpp"

namespace pnsim::simulation {

/// The choice depends only on who is due, not on how the list holds them, so every path makes the same.
template <class Time>
class TieBreaker {
public:
    TieBreaker(State<Time>& state, Elaborate* elaborate) : state_(state), plan_(*state.plan), elaborate_(elaborate) {}

    /// `first` has the lowest rank of those that are due.
    [[gnu::noinline]] Rank among_ready(Rank first) {
        const ReadySet& ready = state_.ready;
        const Rank chosen = choose(
            first, [&](Rank rank) { return ready.after(rank); }, [&](Rank rank) { return ready.contains(rank); });
        if (!plan_.details[chosen].leads) return chosen;
        state_.made_a_choice = true;
        return static_cast<Rank>(plan_.details[chosen].sampler.draw(state_.streams[chosen].choice));
    }

    [[gnu::noinline]] Rank among_due(Rank first) {
        const auto& events = state_.events;
        const Time bound = events.last_key(events.due_of(events.leaf(first)));
        return choose(
            first, [&](Rank rank) { return events.after(rank, bound); },
            [&](Rank rank) { return events.leaf(rank) <= bound; });
    }

private:
    static constexpr Rank few = 8;

    template <class After, class IsDue>
    Rank choose(Rank first, const After& after, const IsDue& is_due) {
        const Level& level = plan_.levels[plan_.details[first].level];
        if (after(first) >= level.end) {
            std::ignore = priority(first) + weight(first);  // a bad formula is a fault even without a rival
            return first;
        }
        state_.made_a_choice = true;
        Random& random = state_.streams[first].choice;
        // Among very many, guessing finds one sooner than listing them all does. The two take turns, with growing
        // patience, so that the cost is that of the better.
        Rank listed = first;
        for (Rank patience = few; level.heaviest > 0; patience *= 2) {
            for (Rank i = 0; i < patience && listed < level.end; ++i) listed = after(listed);
            if (listed >= level.end) break;
            for (Rank i = 0; i < 4 * patience; ++i) {
                const Rank guess = first + static_cast<Rank>(random.below(level.end - first));
                if (is_due(guess) && random.uniform() * level.heaviest < weight(guess)) return guess;
            }
        }
        return from_all(first, level, after, random);
    }

    template <class After>
    Rank from_all(Rank first, const Level& level, const After& after, Random& random) {
        auto& rivals = state_.rivals;
        rivals.clear();
        double highest = -net::infinity;
        for (Rank rank = first; rank < level.end; rank = after(rank)) {
            if (level.varying_priority) {
                const double own = priority(rank);
                if (own < highest) continue;
                if (own > std::exchange(highest, own)) rivals.clear();
            }
            const double sum = (rivals.empty() ? 0 : rivals.back().sum_of_weights) + weight(rank) * clocks_due(rank);
            rivals.push_back({rank, sum});
        }
        if (rivals.back().sum_of_weights == 0) return rivals[random.below(rivals.size())].rank;
        const double mark = random.uniform() * rivals.back().sum_of_weights;
        std::size_t passed = 0;
        for (std::size_t i = 0; i + 1 < rivals.size(); ++i) passed += rivals[i].sum_of_weights <= mark ? 1 : 0;
        return rivals[passed].rank;
    }

    double priority(Rank rank) {
        if constexpr (State<Time>::wide) return elaborate_->priority(state_, rank);
        return 0;
    }

    double weight(Rank rank) {
        if constexpr (State<Time>::wide) {
            if (!plan_.details[rank].transition->weight.is_constant()) return Elaborate::weight(state_, rank);
        }
        return plan_.details[rank].weight;
    }

    double clocks_due(Rank rank) {
        const Timing timing = state_.transitions[rank].action.timing;
        if (timing == Timing::carried) return state_.carried[plan_.details[rank].bank].count_due();
        if constexpr (State<Time>::wide) {
            if (timing == Timing::banked) return elaborate_->clocks_due(state_, rank);
        }
        return 1;
    }

    State<Time>& state_;
    const Plan& plan_;
    Elaborate* elaborate_;
};

}  // namespace pnsim::simulation
