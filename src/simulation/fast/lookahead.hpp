// Hides the latency of memory in nets that do not fit the cache.
#pragma once

#include <algorithm>
#include <span>

#include "simulation/engine/state.hpp"
#include "simulation/fast/fetch.hpp"

namespace pnsim::simulation {

/// Prefetches what the coming firings of a large net will touch. It changes no firing.
///
/// A firing is a chain of dependent loads: the transition, its changes and moves, their places, the tokens and watchers
/// of those, and the transitions that watch. Each transition that Forecast predicts goes down a software pipeline,
/// which fetches one step of that chain in each stage, so no stage waits for the one before. The immediate transitions
/// that it may enable then go down lanes of their own. The prefetches must be spread evenly, because the processor
/// drops those that come in a burst.
template <class Time>
class Lookahead {
public:
    explicit Lookahead(State<Time>& state)
        : state_(state),
          likely_(state.transitions.data()),
          with_rows_(likely_),
          timed_(state.tables->transitions - state.tables->first_timed),
          last_slot_(state.tables->transitions - 1),
          levels_in_an_eighth_(std::countr_zero(std::bit_ceil(timed_ / 8 + (timed_ % 8 > 0 ? 1U : 0U)))),
          has_immediate_(state.tables->first_timed > 0),
          has_non_preemptible_(!state.non_preemptible.empty()) {}

    [[nodiscard]] bool is_needed() const { return timed_ > max_in_the_first_cache; }

    /// Call it after each timed firing.
    void after(TransitionSlot fired) {
        timed_ > EngineTables::max_in_the_cache ? advance_pipeline(fired) : fetch_likely_next(fired);
    }

private:
    using Visit = Pipeline::Visit;

    static constexpr TransitionSlot max_in_the_first_cache = 128;
    static constexpr unsigned stages = 5;
    static constexpr unsigned turns_per_stage = 3;

    /// Serves a net that fits the second-level cache, from which a line arrives within one firing. The new winner of
    /// the eighth of the event list that has just fired will fire some eight turns from now. It goes through three
    /// stages, one in each turn.
    void fetch_likely_next(TransitionSlot fired) {
        for (const ResolvedChange& change : with_rows_->hot.changes.of(state_.changes)) fetch(change.place);
        with_rows_ = likely_;
        fetch(state_.changes.data() + likely_->hot.changes.begin);
        fetch(state_.moves.data() + likely_->hot.moves.begin);
        fetch(state_.next_draw(*likely_));
        // The key `never` has no slot of its own.
        const TransitionSlot slot = state_.events.slot_of(*state_.events.node_above(fired, levels_in_an_eighth_));
        likely_ = &state_.transitions[std::min(slot, last_slot_)];
        fetch(likely_);
    }

    /// Moves every lane on by one turn. The prefetches go first, so that their page walks overlap with the forecast.
    [[gnu::noinline, gnu::flatten]] void advance_pipeline(TransitionSlot fired) {
        Pipeline& pipeline = state_.pipeline;
        const unsigned turn = pipeline.turn++;
        const auto at = [&](std::size_t lane, unsigned stage) -> Visit& {
            return pipeline.lanes[lane][(turn - stage * turns_per_stage) % Pipeline::length];
        };
        const TransitionSlot newest = at(0, 0).slot;
        fetch(&state_.transitions[newest]);
        for (unsigned level = 0; level < 5; ++level) fetch(state_.events.node_above(newest, level));
        advance_lane<true>([&](unsigned stage) -> Visit& { return at(0, stage); });
        for (std::size_t i = 0; has_immediate_ && i < Visit::max_notified; ++i) {
            const Visit& done = at(0, stages);
            const TransitionSlot notified = i < done.count ? done.notified[i] : none;
            at(i + 1, 0) = {.slot = notified < state_.tables->first_timed ? notified : none};
            advance_lane<false>([&](unsigned stage) -> Visit& { return at(i + 1, stage); });
        }
        const unsigned lead = ((has_immediate_ ? 2 : 1) * stages + (has_non_preemptible_ ? 3 : 1)) * turns_per_stage;
        pipeline.lanes[0][pipeline.turn % Pipeline::length] = {
            state_.forecast.after(fired, state_.events, state_.now, lead)};
    }

    /// Does every stage of one lane, with the slowest prefetches first. Only the timed lane is never idle.
    template <bool Timed, class At>
    void advance_lane(const At& at) const {
        const auto stage = [&](unsigned number, const auto& work) {
            if (Visit& visit = at(number); Timed || visit.slot != none) work(visit, state_.transitions[visit.slot]);
        };
        stage(3, [&](Visit& visit, const TransitionState& transition) {
            fetch_tokens(visit, transition);
            fetch_watchers<Timed>(visit, transition);
        });
        stage(1, [&](Visit& /*visit*/, const TransitionState& transition) { fetch_rows(transition); });
        stage(2, [&](Visit& visit, const TransitionState& transition) { fetch_places(visit.slot, transition); });
        stage(4, [&](Visit& visit, const TransitionState& transition) {
            for (std::uint32_t& notified : std::span(visit.notified).first(visit.count)) {
                const auto& watchers = state_.tables->watchers;
                const bool is_own = watchers[notified].slot == visit.slot && notified + 1 < watchers.size();
                notified = watchers[notified + (is_own ? 1 : 0)].slot;
                fetch(&state_.transitions[notified]);
            }
            if (has_last_draw(transition))
                fetch(state_.tables->transition_info[visit.slot].sampler.delay().values.data());
        });
        stage(5, [&](Visit& visit, const TransitionState& /*transition*/) {
            if (visit.filling != no_series && state_.sink != nullptr) state_.sink->fetch_data(visit.filling);
            for (const TransitionSlot notified : std::span(visit.notified).first(visit.count))
                fetch_clock(notified, state_.transitions[notified]);
        });
        if (!has_non_preemptible_) return;
        stage(6, [&](Visit& visit, const TransitionState& /*transition*/) {
            for_queues(visit, [](const auto& queue) { fetch(&queue); });
        });
        stage(7, [&](Visit& visit, const TransitionState& /*transition*/) {
            for_queues(visit, [](const auto& queue) { queue.fetch_first_clocks(); });
        });
    }

    /// Calls `work` for each queue of non-preemptible clocks that the firing will change.
    template <class Work>
    void for_queues(const Visit& visit, const Work& work) const {
        const auto look_at = [&](TransitionSlot slot) {
            if (state_.transitions[slot].hot.timing == Timing::non_preemptible)
                work(state_.non_preemptible[state_.tables->transition_info[slot].bank]);
        };
        look_at(visit.slot);
        std::ranges::for_each(std::span(visit.notified).first(visit.count), look_at);
    }

    void fetch_rows(const TransitionState& transition) const {
        for (const ResolvedChange& change : transition.hot.changes.of(state_.changes)) fetch(&change);
        for (const ResolvedMove& move : transition.hot.moves.of(state_.moves)) fetch(&move);
    }

    void fetch_places(TransitionSlot slot, const TransitionState& transition) const {
        for (const ResolvedChange& change : transition.hot.changes.of(state_.changes)) fetch(change.place);
        for (const ResolvedMove& move : transition.hot.moves.of(state_.moves)) fetch(move.wait);
        fetch_clock(slot, transition);
        if (transition.hot.firing_method == FiringMethod::picked) fetch(&state_.streams[slot].clock);
        if (transition.hot.may_tie) {
            fetch(&state_.streams[slot].choice);
            fetch(&state_.tables->transition_info[slot].level);
        }
        if (!has_last_draw(transition)) return;
        fetch(&state_.streams[slot].delay);
        fetch(&state_.tables->transition_info[slot].sampler.delay().law);
        fetch(&state_.tables->transition_info[slot].sampler.delay().values);
    }

    void fetch_tokens(Visit& visit, const TransitionState& transition) const {
        for (const ResolvedMove& move : transition.hot.moves.of(state_.moves)) {
            fetch(move.from->front());
            fetch(move.to->end());
            fetch(move.wait->durations + move.wait->count);
            if (move.wait->count + 1 == move.wait->size && state_.sink != nullptr) [[unlikely]] {
                state_.sink->fetch_index(visit.filling = state_.series_of(*move.wait));
                fetch(move.wait->durations, move.wait->count);
            }
        }
    }

    /// Prefetches the first two watchers of each place that will notify them. Only for a timed transition does the
    /// present marking say which places those are.
    template <bool Timed>
    void fetch_watchers(Visit& visit, const TransitionState& transition) const {
        for (const ResolvedChange& change : transition.hot.changes.of(state_.changes)) {
            if (change.private_unmet != nullptr || visit.count == Visit::max_notified) continue;
            const PlaceState& place = *change.place;
            const Tokens least = Timed ? place.tokens + std::min<Tokens>(change.delta, 0) : 0;
            // To avoid a branch, an unwanted watcher is replaced by the first of the table, which stays in the cache.
            const std::uint32_t watcher = select(least < place.threshold, place.watchers.begin, 0U);
            fetch(state_.tables->watchers.data() + watcher, 2);
            if (place.threshold > 0) visit.notified[visit.count++] = watcher;
        }
    }

    void fetch_clock(TransitionSlot slot, const TransitionState& transition) const {
        fetch(state_.next_draw(transition));
        const bool has_info = transition.hot.refresh >= Refresh::simple && slot < state_.tables->transitions;
        if (!has_info) return;
        fetch(&state_.tables->transition_info[slot].servers);
        if (transition.hot.has_room_tests) fetch(&state_.blocked[slot]);
    }

    static bool has_last_draw(const TransitionState& transition) {
        return transition.next_draw + 1 == transition.end_of_draws;
    }

    State<Time>& state_;
    const TransitionState* likely_;     ///< The transition that `fetch_likely_next` found in the last turn.
    const TransitionState* with_rows_;  ///< The one before it, whose rows have been fetched since.
    TransitionSlot timed_;
    TransitionSlot last_slot_;
    unsigned levels_in_an_eighth_;  ///< The height of the eight subtrees into which the event list is divided.
    bool has_immediate_;
    bool has_non_preemptible_;
};

}  // namespace pnsim::simulation
