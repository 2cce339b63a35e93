// Chooses among the transitions that are due at one instant: by priority, and then at random by weight.
#pragma once

#include "simulation/engine/general_rules.hpp"
#include "simulation/engine/state.hpp"

namespace pnsim::simulation {

/// Breaks one tie. The result depends only on which transitions are due and not on how they are stored, so every path
/// makes the same choice.
template <class Time>
class TieBreaker {
public:
    TieBreaker(State<Time>& state, GeneralRules* general_rules)
        : state_(state), tables_(*state.tables), general_rules_(general_rules) {}

    /// Chooses an immediate transition. `first` is the lowest slot in the ready set.
    [[gnu::noinline]] TransitionSlot among_ready(TransitionSlot first) {
        const ReadySet& ready = state_.ready;
        const TransitionSlot chosen = choose(
            first, [&](TransitionSlot slot) { return ready.after(slot); },
            [&](TransitionSlot slot) { return ready.contains(slot); });
        if (!tables_.transition_info[chosen].is_leader) return chosen;
        state_.made_a_choice = true;
        return static_cast<TransitionSlot>(tables_.transition_info[chosen].sampler.draw(state_.streams[chosen].choice));
    }

    /// Chooses among the transitions in the event list that are due together with `first`, the lowest slot of them.
    [[gnu::noinline]] TransitionSlot among_due(TransitionSlot first) {
        const auto& events = state_.events;
        const Time bound = events.last_key(events.due_of(events.leaf(first)));
        return choose(
            first, [&](TransitionSlot slot) { return events.after(slot, bound); },
            [&](TransitionSlot slot) { return events.leaf(slot) <= bound; });
    }

private:
    static constexpr TransitionSlot first_attempts = 8;

    template <class After, class IsDue>
    TransitionSlot choose(TransitionSlot first, const After& after, const IsDue& is_due) {
        const PriorityLevel& level = tables_.levels[tables_.transition_info[first].level];
        if (after(first) >= level.end) {
            // A bad formula is a fault even without a rival.
            if (level.varying_priority || !(level.max_weight > 0)) std::ignore = priority(first) + weight(first);
            return first;
        }
        state_.made_a_choice = true;
        Random& random = state_.streams[first].choice;
        // If very many are due, rejection sampling finds one sooner than listing them all does. The two methods take
        // turns, with twice the attempts each time, so the cost is of the order of the better one.
        TransitionSlot listed = first;
        for (TransitionSlot attempts = first_attempts; level.max_weight > 0; attempts *= 2) {
            for (TransitionSlot i = 0; i < attempts && listed < level.end; ++i) listed = after(listed);
            if (listed >= level.end) break;
            for (TransitionSlot i = 0; i < 4 * attempts; ++i) {
                const TransitionSlot guess = first + static_cast<TransitionSlot>(random.below(level.end - first));
                if (is_due(guess) && random.uniform() * level.max_weight < weight(guess)) return guess;
            }
        }
        return from_all(first, level, after, random);
    }

    template <class After>
    TransitionSlot from_all(TransitionSlot first, const PriorityLevel& level, const After& after, Random& random) {
        auto& rivals = state_.rivals;
        rivals.clear();
        std::pair highest(std::uint32_t{0}, -net::infinity);
        for (TransitionSlot slot = first; slot < level.end; slot = after(slot)) {
            if (level.varying_priority) {
                const std::pair own(tables_.transition_info[slot].transition->priority_class, priority(slot));
                if (own < highest) continue;
                if (own > std::exchange(highest, own)) rivals.clear();
            }
            const double sum = (rivals.empty() ? 0 : rivals.back().sum_of_weights) + weight(slot) * clocks_due(slot);
            rivals.push_back({slot, sum});
        }
        if (rivals.back().sum_of_weights == 0) return rivals[random.below(rivals.size())].slot;
        const double target = random.uniform() * rivals.back().sum_of_weights;
        std::size_t passed = 0;
        for (std::size_t i = 0; i + 1 < rivals.size(); ++i) passed += rivals[i].sum_of_weights <= target ? 1 : 0;
        if (state_.controls.is_on() && first < tables_.first_timed) note_choice(passed);
        return rivals[passed].slot;
    }

    void note_choice(std::size_t chosen) {
        const auto& rivals = state_.rivals;
        double before = 0;
        for (std::size_t i = 0; i < rivals.size(); before = rivals[i++].sum_of_weights) {
            const double probability = (rivals[i].sum_of_weights - before) / rivals.back().sum_of_weights;
            state_.controls.note_choice(rivals[i].slot, i == chosen, probability);
        }
    }

    double priority(TransitionSlot slot) {
        if constexpr (State<Time>::has_128_bit_time) return general_rules_->priority(state_, slot);
        return 0;
    }

    double weight(TransitionSlot slot) {
        if constexpr (State<Time>::has_128_bit_time) {
            if (!tables_.transition_info[slot].transition->weight.is_constant())
                return general_rules_->weight(state_, slot);
        }
        return tables_.transition_info[slot].weight;
    }

    double clocks_due(TransitionSlot slot) {
        const Timing timing = state_.transitions[slot].hot.timing;
        if (timing == Timing::non_preemptible)
            return state_.non_preemptible[tables_.transition_info[slot].bank].count_due();
        if constexpr (State<Time>::has_128_bit_time) {
            if (timing == Timing::general) return general_rules_->clocks_due(state_, slot);
        }
        return 1;
    }

    State<Time>& state_;
    const EngineTables& tables_;
    GeneralRules* general_rules_;
};

}  // namespace pnsim::simulation
