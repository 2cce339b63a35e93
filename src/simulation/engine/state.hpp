// Adds the clocks to SimulationState. Together they are the whole state of a run, unless the net needs GeneralRules.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "simulation/clocks/server_clocks.hpp"
#include "simulation/engine/event_list.hpp"
#include "simulation/engine/ready_set.hpp"
#include "simulation/engine/simulation_state.hpp"
#include "simulation/fast/forecast.hpp"
#include "simulation/fast/pipeline.hpp"
#include "simulation/random/random.hpp"

namespace pnsim::simulation {

/// Returns `condition ? a : b` without a branch, for conditions that the processor cannot predict.
template <class Integer>
[[nodiscard]] Integer select(bool condition, Integer a, Integer b) {
    return b ^ ((a ^ b) & -static_cast<Integer>(condition));
}

/// The random streams of one transition.
struct Streams {
    Random delay;
    Random choice;  ///< Breaks ties between the transition and those in later slots, and draws its weights.
    Random clock;   ///< Picks which of its aggregated clocks ran out.
};

/// One of the transitions among which a tie is broken.
struct Rival {
    TransitionSlot slot = 0;
    double sum_of_weights = 0;  ///< The sum includes its own weight and those before it.
};

/// The state of a run with its future-event list, random streams and pre-drawn delays. `Time` is Ticks64 or Ticks.
template <class Time>
class State : public SimulationState {
public:
    using Events = EventList<Time>;
    static constexpr bool has_128_bit_time = sizeof(Time) > sizeof(Ticks64);

    explicit State(std::shared_ptr<const EngineTables> shared_tables)
        : SimulationState(std::move(shared_tables)),
          events(*tables),
          ready(tables->first_timed),
          streams(tables->transitions),
          pipeline(*tables),
          block_(block_size(tables->transitions, largest_block)),
          draws_(std::size_t{tables->transitions} * block_) {
        non_preemptible.reserve(tables->non_preemptible_count);
        for (TransitionSlot slot = 0; slot < tables->transitions; ++slot) {
            if (tables->hot_data[slot].timing == Timing::non_preemptible)
                non_preemptible.emplace_back(tables->transition_info[slot]);
        }
    }

    Time now = 0;  ///< The time since the origin.
    Events events;
    ReadySet ready;
    Table<Streams> streams;                     ///< Indexed by slot.
    Table<ServerClocks<Time>> non_preemptible;  ///< Indexed by TransitionInfo::bank.
    std::vector<Rival> rivals;                  ///< Scratch space for TieBreaker.
    bool made_a_choice = false;
    Forecast<Time> forecast;
    Pipeline pipeline;

    /// Restores the initial marking with every clock stopped, and seeds the random streams.
    void reset(RunSeed run) {
        SimulationState::reset();
        now = 0;
        made_a_choice = false;
        events.clear();
        for (auto& queue : non_preemptible) queue.clear();
        for (TransitionSlot slot = 0; slot < tables->transitions; ++slot) seed_streams(slot, run);
    }

    /// Seeds the streams anew, and redraws each exponential clock whose rate is constant.
    void reseed(RunSeed run) {
        for (TransitionSlot slot = 0; slot < tables->transitions; ++slot) {
            const TransitionInfo& info = tables->transition_info[slot];
            const Distribution law = info.transition->delay.law;
            if (law == Distribution::trace) continue;  // It must go on where it was.
            seed_streams(slot, run);
            const TransitionState& transition = transitions[slot];
            const bool has_one_leaf =
                transition.hot.timing == Timing::single || transition.hot.timing == Timing::aggregated;
            if (transition.clocks == 0 || !has_one_leaf || !info.constant_delay || !is_exponential(law)) continue;
            const Time key = key_after(share_of(draw(slot), transition.clocks), slot);
            if (tables->dense.transitions > 0) {
                events.leaves()[slot] = key;
            } else {
                events.set(slot, key);
            }
        }
    }

    void advance_to(Time time) {
        now = time;
        stamp = to_double(time);
    }

    /// Moves both the current time and the origin to `time`. If that does not fit a Time, no clock may be running.
    void rebase(Ticks time) {
        stamp = to_double(time);
        for (auto& queue : non_preemptible) queue.shift(static_cast<Time>(time));
        events.shift(static_cast<Time>(time));
        SimulationState::rebase();
        origin += time;
        now = 0;
    }

    /// Returns the next delay that was drawn ahead. It is used up only if `consume` is true.
    Time draw(TransitionSlot slot, bool consume = true) {
        TransitionState& transition = transitions[slot];
        const Time delay = draws_[transition.next_draw];
        if (controls.is_on() && consume) [[unlikely]]
            controls.note_delay_by_call(slot, to_double(delay), 1);
        transition.next_draw += static_cast<std::uint32_t>(consume);
        if (transition.next_draw == transition.end_of_draws) [[unlikely]]
            refill(slot);
        return delay;
    }

    [[nodiscard]] const Time* next_draw(const TransitionState& transition) const {
        return draws_.data() + transition.next_draw;
    }

    /// Draws the next block of delays. Blocks start short and double, so that a short run wastes few draws.
    [[gnu::noinline]] void refill(TransitionSlot slot) {
        TransitionState& transition = transitions[slot];
        const TransitionInfo& info = tables->transition_info[slot];
        const std::uint32_t begin = slot * block_;
        const std::uint32_t count = std::clamp(2 * (transition.end_of_draws - begin), 2U, block_);
        transition.next_draw = begin;
        transition.end_of_draws = begin + count;
        Time* draws = draws_.data() + begin;
        if (info.sampler.delay().law == Distribution::fixed) {
            return std::fill(draws, draws + count, static_cast<Time>(info.fixed_delay));
        }
        std::array<double, largest_block> delays;  // NOLINT(*-member-init): filled next
        info.sampler.fill(std::span(delays).first(count), streams[slot].delay);
        const double per_unit = tables->timebase.per_unit();
        for (std::uint32_t i = 0; i < count; ++i) draws[i] = rounded<Time>(delays[i] * per_unit);
    }

    /// The unused delays of a transition. DenseScheduler steps through them itself, and then calls `put_back`.
    struct Draws {
        const Time* next = nullptr;
        const Time* end = nullptr;
    };
    [[nodiscard]] Draws draws_of(TransitionSlot slot) const {
        return {draws_.data() + transitions[slot].next_draw, draws_.data() + transitions[slot].end_of_draws};
    }
    void put_back(TransitionSlot slot, Draws draws) {
        transitions[slot].next_draw = static_cast<std::uint32_t>(draws.next - draws_.data());
    }

    [[nodiscard]] Time key_after(Time delay, TransitionSlot slot) const {
        if constexpr (has_128_bit_time) {
            if (delay >= forever) return Events::never;
        }
        return events.key(now + delay, slot);
    }

    /// Sets the number of the transition's clocks at the stamp `at`, and updates their integral.
    static void count_clocks(TransitionState& transition, Tokens clocks, double at) {
        transition.busy += static_cast<double>(transition.clocks - clocks) * at;
        transition.clocks = clocks;
    }

    /// Returns the enabling degree by the constant input arcs, limited by the number of servers.
    [[nodiscard]] Tokens degree(const TransitionInfo& info) const {
        Tokens degree = info.servers;
        for (const Input& input : info.inputs) {
            Tokens tokens = places[input.place].tokens;
            if (input.weight > 1) [[unlikely]]
                tokens /= input.weight;
            degree = std::min(degree, tokens);
        }
        return degree;
    }

    /// Starts or stops clocks until there are `wanted`. The delay must be constant, and the timing not `general`.
    void set_clocks(TransitionSlot slot, Tokens wanted, bool just_fired) {
        TransitionState& transition = transitions[slot];
        if (transition.hot.timing == Timing::immediate) return ready.set(slot, wanted > 0);
        if (transition.hot.timing == Timing::non_preemptible) return start_non_preemptible(slot, wanted, just_fired);
        if (!just_fired && wanted == transition.clocks) return;
        if (controls.is_on() && !just_fired && transition.hot.timing == Timing::aggregated) [[unlikely]]
            take_back_rest_of_draw(slot, static_cast<double>(transition.clocks));
        // Exponential clocks have no memory, so when their number changes one draw at the new rate replaces the old.
        count_clocks(transition, wanted, stamp);
        Time delay = draw(slot, wanted > 0);
        if (transition.hot.timing == Timing::aggregated) delay = share_of(delay, std::max<Tokens>(wanted, 1));
        if (wanted > tables->transition_info[slot].max_aggregated) [[unlikely]]
            throw_rate_too_high(*tables->transition_info[slot].transition);
        events.set(slot, select(wanted > 0, key_after(delay, slot), Events::never));
    }

    /// Tells the controls that an exponential clock stops early. It has used up its draw at the given `pace`.
    [[gnu::noinline]] void take_back_rest_of_draw(TransitionSlot slot, double pace) {
        const Time key = events.leaf(slot);
        if (key != Events::never) controls.note_delay(slot, to_double(events.due_of(key) - now) * pace, -1);
    }

    /// Brings a slot with Refresh::simple up to date.
    void refresh_simple(TransitionSlot slot, bool just_fired) {
        const TransitionState& transition = transitions[slot];
        if (transition.hot.timing == Timing::reward) return refresh_reward(slot);
        if (transition.hot.has_room_tests) {
            const bool lacks_room_only = transition.unmet != 0 && static_cast<std::uint32_t>(transition.unmet) == 0;
            blocked[slot].set(lacks_room_only ? 1 : 0, stamp);
        }
        set_clocks(slot, select<Tokens>(transition.unmet == 0, degree(tables->transition_info[slot]), 0), just_fired);
    }

    /// Brings the token of the clock that ran out to the front of its FIFO buffer.
    void pick_token(TransitionSlot slot) {
        const TransitionInfo& info = tables->transition_info[slot];
        TransitionState& transition = transitions[slot];
        if (transition.hot.timing == Timing::aggregated) {
            FifoBuffer& fifo = places[info.fifo].fifo;
            const auto clocks = static_cast<std::uint64_t>(transition.clocks);
            return std::swap(fifo[0], fifo[static_cast<std::uint32_t>(streams[slot].clock.below(clocks))]);
        }
        const Token token = non_preemptible[info.bank].pop();
        if (info.fifo != none) places[info.fifo].fifo.push_front(token);
        count_clocks(transition, transition.clocks - 1, stamp);
    }

private:
    static constexpr std::uint32_t largest_block = 128;

    void seed_streams(TransitionSlot slot, RunSeed run) {
        const TransitionInfo& info = tables->transition_info[slot];
        streams[slot].delay = Random(run, info.stream, Purpose::delay);
        if (transitions[slot].hot.may_tie || !info.weight_samplers.empty())
            streams[slot].choice = Random(run, info.stream, Purpose::choice);
        if (info.servers > 1) streams[slot].clock = Random(run, info.stream, Purpose::clock);
        transitions[slot].end_of_draws = slot * block_;
        if (info.constant_delay) refill(slot);
    }

    /// Divides a delay by the number of clocks: the minimum of n exponential delays has n times the rate.
    static Time share_of(Time delay, Tokens clocks) {
        if constexpr (has_128_bit_time) {
            if (delay >= Time{1} << 62U) [[unlikely]]
                return delay >= farthest ? delay : delay / clocks;
        }
        return (static_cast<Ticks64>(delay) + clocks / 2) / clocks;
    }

    void start_non_preemptible(TransitionSlot slot, Tokens wanted, bool just_fired) {
        const TransitionInfo& info = tables->transition_info[slot];
        TransitionState& transition = transitions[slot];
        if (!just_fired && wanted == transition.clocks) return;
        if (wanted > EngineTables::max_tracked) [[unlikely]]
            check_tracked(info.inputs.front().place, wanted);
        auto& queue = non_preemptible[info.bank];
        for (Tokens running = transition.clocks; running < wanted; ++running) {
            queue.push(now + draw(slot), info.fifo == none ? Token{} : places[info.fifo].fifo.pop());
        }
        count_clocks(transition, wanted, stamp);
        const bool pending =
            !queue.empty() && (!has_128_bit_time || queue.due() < static_cast<Time>(forever - 2 * farthest));
        events.set(slot, pending ? events.key(queue.due(), slot) : Events::never);
    }

    std::uint32_t block_;
    Table<Time> draws_;
};

}  // namespace pnsim::simulation
