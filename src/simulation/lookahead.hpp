#pragma once

#include <array>

#include "simulation/state.hpp"

namespace pnsim::simulation {

/// Fetches into the cache what the coming firings of a large net will touch.
///
/// A firing is a chain of dependent loads: the transition, its changes and moves, their places, their tokens and
/// watchers. The new winner of the event list's branch that has just fired is due some hundred firings from now, so it
/// goes down a pipeline that fetches one link of its chain at each stage, and no stage waits for the one before.
template <class Time>
class Lookahead {
public:
    explicit Lookahead(const State<Time>& state)
        : state_(state), timed_(state.plan->transitions - state.plan->first_timed) {
        if (timed_ > Plan::most_in_the_cache) coming_.fill(state.plan->first_timed);
    }

    [[nodiscard]] bool is_needed() const { return timed_ > most_in_the_first_cache; }

    void after(Rank fired) { timed_ > Plan::most_in_the_cache ? advance_pipeline(fired) : glance(fired); }

private:
    /// From the second cache a line comes within one firing, so the winners of the branches nearest the root will do.
    void glance(Rank fired) const {
        const TransitionState* transitions = state_.transitions.data();
        fetch(transitions + state_.events.contender(fired, 4));
        const Action& soon = transitions[state_.events.contender(fired, 2)].action;
        fetch(state_.changes.data() + soon.changes.begin);
        fetch(state_.moves.data() + soon.moves.begin);
        const Action& sooner = transitions[state_.events.contender(fired, 1)].action;
        for (const WiredChange& change : sooner.changes.of(state_.changes)) fetch(change.place);
    }

    [[gnu::noinline]] void advance_pipeline(Rank fired) {
        const Rank next = coming_[++turn_ % coming_.size()] = state_.events.contender(fired, depth);
        fetch(&state_.transitions[next]);
        for (unsigned level = 0; level < 4; ++level) fetch(state_.events.node_above(next, level));

        const TransitionState& second = at_stage(1);
        fetch(state_.changes.data() + second.action.changes.begin);
        fetch(state_.changes.data() + second.action.changes.begin + 1);
        fetch(state_.moves.data() + second.action.moves.begin);
        fetch(state_.next_draw(second));

        const Action& third = at_stage(2).action;
        for (const WiredChange& change : third.changes.of(state_.changes)) fetch(change.place);
        for (const WiredMove& move : third.moves.of(state_.moves)) fetch(move.wait);

        const Action& fourth = at_stage(3).action;
        for (const WiredChange& change : fourth.changes.of(state_.changes)) {
            if (change.own_unmet == nullptr) fetch(state_.watchers_of(*change.place).data());
        }
        for (const WiredMove& move : fourth.moves.of(state_.moves)) {
            fetch(move.from->front());
            fetch(move.to->end());
            fetch(move.wait->durations + move.wait->count);
        }

        for_neighbours(at_stage(4), [](const TransitionState& neighbour) { fetch(&neighbour); });
        for_neighbours(at_stage(5), [&](const TransitionState& neighbour) {
            if (neighbour.clocks == 0) fetch(state_.next_draw(neighbour));
        });
    }

    static constexpr Rank most_in_the_first_cache = 128;
    static constexpr unsigned depth = 8;
    static constexpr unsigned turns_per_stage = 3;

    template <class Item>
    static void fetch(const Item* item) {
        __builtin_prefetch(item);
        // It may lie across two lines.
        if constexpr (sizeof(Item) % 16 != 0 && sizeof(Item) > 8)
            __builtin_prefetch(std::bit_cast<const char*>(item + 1) - 1);
        asm volatile("");  // else g++ drops a loop of these as having no effect
    }

    /// The first watcher of each place that it changes.
    template <class Visit>
    void for_neighbours(const TransitionState& transition, const Visit& visit) const {
        for (const WiredChange& change : transition.action.changes.of(state_.changes)) {
            const auto watchers = state_.watchers_of(*change.place);
            if (change.own_unmet == nullptr && !watchers.empty()) visit(state_.transitions[watchers.front().rank]);
        }
    }

    [[nodiscard]] const TransitionState& at_stage(unsigned stage) const {
        return state_.transitions[coming_[(turn_ - stage * turns_per_stage) % coming_.size()]];
    }

    const State<Time>& state_;
    Rank timed_;
    unsigned turn_ = 0;
    std::array<Rank, 16> coming_{};
};

}  // namespace pnsim::simulation
