// Two ways to keep the future-event list up to date, and to find the transition that fires next.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "simulation/engine/general_rules.hpp"
#include "simulation/engine/state.hpp"
#include "simulation/engine/ties.hpp"
#include "simulation/fast/lookahead.hpp"

namespace pnsim::simulation {

/// Refreshes only the transitions that a firing affected, so the cost of a firing does not grow with the net.
///
/// `Plain` says that the net has EngineTables::has_plain_clocks, so that the tests for all else can be left out.
template <class Time, bool Plain>
class SparseScheduler {
public:
    /// `general_rules` is null with 64-bit time, where no transition needs it.
    SparseScheduler(State<Time>& state, GeneralRules* general_rules)
        : state_(state),
          general_rules_(general_rules),
          first_timed_(state.tables->first_timed),
          has_choices_(state.tables->has_choices),
          lookahead_(state) {}

    /// Starts the clocks of the initial marking.
    void start() {
        for (TransitionSlot slot = 0; slot < state_.transitions.size(); ++slot) refresh(slot, false);
    }

    /// Refreshes the slots that read a schedule, after a breakpoint.
    void refresh_scheduled() {
        for (const TransitionSlot slot : state_.tables->scheduled) refresh(slot, false);
    }

    /// Refreshes the slots that a change of the marking from outside has affected.
    void refresh_changed() {
        state_.forget_shared_terms();
        for (std::size_t i = std::exchange(state_.dirty_count, 0); i-- > 0;) refresh(state_.dirty[i], false);
    }

    /// Finds the next transition to fire, and moves the time there. Returns false if its key is beyond `last_key`.
    bool next(Time last_key, TransitionSlot& slot) {
        if (!Plain && !state_.ready.empty()) {
            slot = state_.ready.first();
            if ((general || has_choices_ || state_.ready.has_several()) && state_.transitions[slot].hot.may_tie) {
                slot = TieBreaker<Time>(state_, general_rules_).among_ready(slot);
            }
            return true;
        }
        const Time key = state_.events.top();
        if (key > last_key) [[unlikely]]
            return false;
        Time due = state_.events.due_of(key);
        if constexpr (general) {
            if (state_.tables->step > 0) {
                const Time exact = std::exchange(due, GeneralRules::end_of_step(state_, due));
                state_.counted.lateness += to_double(due - exact);
            }
        }
        state_.advance_to(due);
        slot = state_.events.slot_of(key);
        if (!Plain && state_.transitions[slot].hot.may_tie)
            slot = TieBreaker<Time>(state_, general_rules_).among_due(slot);
        return true;
    }

    void before_firing(TransitionSlot /*fired*/) {}

    void after_firing(TransitionSlot fired) {
        if constexpr (general) state_.forget_shared_terms();
        refresh(fired, true);
        for (std::size_t i = std::exchange(state_.dirty_count, 0); i-- > 0;) {
            if (state_.dirty[i] != fired) refresh(state_.dirty[i], false);
        }
        if (lookahead_.is_needed() && (Plain || fired >= first_timed_)) lookahead_.after(fired);
    }

    void write_back() {}

private:
    static constexpr bool general = State<Time>::has_128_bit_time;

    void refresh(TransitionSlot slot, bool just_fired) {
        TransitionState& transition = state_.transitions[slot];
        const bool enabled = transition.unmet == 0;
        if (Plain || transition.hot.refresh == Refresh::single) {
            if (!just_fired && enabled == (transition.clocks != 0)) return;
            State<Time>::count_clocks(transition, enabled ? 1 : 0, state_.stamp);
            const Time key = state_.key_after(state_.draw(slot, enabled), slot);
            if (!just_fired && enabled) return state_.events.bring_forward(slot, key);
            state_.events.set(slot, select(enabled, key, EventList<Time>::never));
        } else if (transition.hot.refresh == Refresh::immediate) {
            state_.ready.set(slot, enabled);
        } else if (!general || transition.hot.refresh == Refresh::simple) {
            state_.refresh_simple(slot, just_fired);
        } else if constexpr (general) {
            // A transition that still lacks its tokens has nothing to change, whatever its formulas say.
            const bool lacks_tokens = static_cast<std::uint32_t>(transition.unmet) != 0;
            if (!(lacks_tokens && transition.lacked_tokens)) general_rules_->refresh(state_, slot, just_fired);
            transition.lacked_tokens = lacks_tokens;
        }
    }

    State<Time>& state_;
    GeneralRules* general_rules_;
    TransitionSlot first_timed_;
    bool has_choices_;
    Lookahead<Time> lookahead_;
};

/// The scheduler for a net with a DenseShape. In so small a net, the time goes into mispredicted branches and into
/// waiting for values that were just stored. So it tests every transition at each firing without a branch, and holds in
/// registers all that is needed to choose the next firing.
template <TransitionSlot Transitions, TransitionSlot Tests>
class DenseScheduler {
public:
    using Time = Ticks64;
    static constexpr TransitionSlot slots = Transitions;

    DenseScheduler(State<Time>& state, GeneralRules* /*none*/)
        : state_(state),
          effects_(state.tables->dense_effects.data()),
          began_(state.now),
          now_(state.now),
          observes_(state.tables->observes) {
        for (TransitionSlot i = 0; i < all_tests; ++i) {
            const DenseTest& test = state.tables->dense_tests[i];
            margins_[i] = static_cast<Word>(test.sign * (state.places[test.place].tokens - test.threshold));
        }
        for (TransitionSlot slot = 0; slot < Transitions; ++slot) {
            const Time key = state.events.leaf(slot);
            keys_[slot] = key == EventList<Time>::never ? stopped : static_cast<Word>(key);
            draws_[slot] = state.draws_of(slot);
            may_tie_ = may_tie_ || state.transitions[slot].hot.may_tie;
        }
    }

    void start() {
        refresh_all();
        write_back();
    }

    void refresh_changed() { start(); }

    [[nodiscard]] Time now() const { return now_; }

    bool next(Time last_key, TransitionSlot& slot) {
        if (!choose(last_key, slot)) return false;
        state_.advance_to(now_);
        return true;
    }

    /// Does the same as `next`, but moves only the scheduler's own time.
    bool choose(Time last_key, TransitionSlot& slot) {
        Word key = keys_[0];
#pragma GCC unroll 4
        for (TransitionSlot other = 1; other < Transitions; ++other) key = std::min(key, keys_[other]);
        if (key > static_cast<Word>(last_key)) [[unlikely]]
            return false;
        slot = static_cast<TransitionSlot>(key) & ((1U << bits) - 1);
        const auto due = static_cast<Time>(key >> bits);
#pragma GCC unroll 4
        for (TransitionSlot other = 0; other < Transitions; ++other)
            idle_[other] += static_cast<Word>(due - now_) & if_stopped(other);
        now_ = due;
        ended_below_ = key + 1;
        if (may_tie_ && state_.transitions[slot].hot.may_tie) [[unlikely]] {
            ended_below_ = 0;
            store_keys();
            slot = TieBreaker<Time>(state_, nullptr).among_due(slot);
        }
        return true;
    }

    /// Updates the clocks from the margins alone. As that needs no marking, it can come first, and the processor moves
    /// the tokens while it waits for the next slot.
    void before_firing(TransitionSlot fired) {
#pragma GCC unroll 8
        for (std::size_t i = 0; i < all_tests; ++i) margins_[i] += static_cast<Word>(effects_[i * Transitions + fired]);
        if (ended_below_ == 0) [[unlikely]] {
#pragma GCC unroll 4
            for (TransitionSlot slot = 0; slot < Transitions; ++slot) keys_[slot] |= slot == fired ? stopped : 0;
        }
        refresh_all();
    }

    /// Tells the controls of the delays that the firing used. The other scheduler leaves that to State::draw.
    void after_firing(TransitionSlot /*fired*/) {
        if (!state_.controls.is_on()) return;
#pragma GCC unroll 4
        for (TransitionSlot slot = 0; slot < Transitions; ++slot) {
            if (slot < state_.tables->first_timed) continue;
            state_.controls.note_delay_by_call(slot, to_double(offered_[slot].delay), to_double(offered_[slot].uses));
        }
    }

    /// The delay that was next in line for a transition at the last firing.
    struct Offer {
        Time delay = 0;
        Time uses = 0;  ///< It is 1 if a clock started with it, and otherwise 0.
    };
    [[nodiscard]] const Offer& offered(TransitionSlot slot) const { return offered_[slot]; }

    /// Copies what is held in registers back into the State.
    void write_back() {
        store_keys();
#pragma GCC unroll 4
        for (TransitionSlot slot = 0; slot < Transitions; ++slot) {
            TransitionState& transition = state_.transitions[slot];
            const Tokens clocks = keys_[slot] == stopped ? 0 : 1;
            if (observes_) {
                State<Time>::count_clocks(transition, 0, to_double(began_));
                State<Time>::count_clocks(transition, clocks, state_.stamp);
                transition.busy += to_double(now_ - began_ - static_cast<Time>(std::exchange(idle_[slot], 0)));
            }
            transition.clocks = clocks;
            state_.put_back(slot, draws_[slot]);
        }
        began_ = now_;
    }

private:
    using Word = std::uint64_t;

    static constexpr TransitionSlot all_tests = Transitions * Tests;
    static constexpr unsigned bits = EngineTables::slot_bits_for(Transitions);
    /// The key of a transition without a clock. It is all ones, so that masks can set and replace it.
    static constexpr Word stopped = ~Word{0};

    static_assert(Tests == 1 || Tests == 2);

    static Word sign_of(Word word) { return static_cast<Word>(static_cast<Time>(word) >> 63); }
    /// Returns all ones if the transition has no clock, and otherwise 0.
    [[nodiscard]] Word if_stopped(TransitionSlot slot) const { return sign_of(keys_[slot]); }

    void store_keys() {
#pragma GCC unroll 4
        for (TransitionSlot slot = 0; slot < Transitions; ++slot) {
            state_.events.leaves()[slot] = static_cast<Time>(keys_[slot]) & EventList<Time>::never;
        }
    }

    void refresh_all() {
#pragma GCC unroll 4
        for (TransitionSlot slot = 0; slot < Transitions; ++slot) {
            const Word if_disabled = sign_of(margins_[slot * Tests] | margins_[(slot + 1) * Tests - 1]);
            auto& draws = draws_[slot];
            const Word if_free = sign_of(keys_[slot] - ended_below_);
            const auto new_key = static_cast<Word>((now_ + *draws.next) << bits) + slot;
            keys_[slot] = (keys_[slot] ^ ((keys_[slot] ^ new_key) & if_free)) | if_disabled;
            offered_[slot] = {*draws.next, -static_cast<Time>(if_free & ~if_disabled)};
            draws.next += offered_[slot].uses;
            if (draws.next == draws.end) [[unlikely]] {
                state_.refill(slot);
                draws = state_.draws_of(slot);
            }
        }
    }

    State<Time>& state_;
    const Tokens* effects_;
    std::array<Word, all_tests> margins_{};  ///< By how much each test holds. It is negative if it fails.
    std::array<Word, Transitions> keys_{};
    std::array<Word, Transitions> idle_{};  ///< Each transition's time without a clock since `began_`.
    std::array<State<Time>::Draws, Transitions> draws_{};
    std::array<Offer, Transitions> offered_{};
    /// Taken as signed numbers, the keys below this are those that are stopped and the one that fires. That is known
    /// sooner than its slot is. It is 0 if the one that fires may not have the least key.
    Word ended_below_ = 0;
    Time began_;
    Time now_;
    bool observes_;
    bool may_tie_ = false;
};

}  // namespace pnsim::simulation
