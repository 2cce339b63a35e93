// A board with clocks: all that a run of a net without elaborate transitions changes.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "simulation/board.hpp"
#include "simulation/clock_queue.hpp"
#include "simulation/event_list.hpp"
#include "simulation/forecast.hpp"
#include "simulation/pipeline.hpp"
#include "simulation/random.hpp"
#include "simulation/ready_set.hpp"

namespace pnsim::simulation {

/// `condition ? a : b` without a branch, which a compiler would otherwise choose for what is often a coin toss.
template <class Integer>
[[nodiscard]] Integer select(bool condition, Integer a, Integer b) {
    return b ^ ((a ^ b) & -static_cast<Integer>(condition));
}

struct Streams {
    Random delay;
    Random choice;  ///< between it and the rivals that come after it
    Random clock;   ///< which of its pooled clocks ran out
};

struct Rival {
    Rank rank = 0;
    double sum_of_weights = 0;  ///< up to and including its own
};

template <class Time>
class State : public Board {
public:
    using Events = EventList<Time>;
    static constexpr bool wide = sizeof(Time) > sizeof(NarrowTicks);

    explicit State(std::shared_ptr<const Plan> shared_plan)
        : Board(std::move(shared_plan)),
          events(*plan),
          ready(plan->first_timed),
          streams(plan->transitions),
          carried(plan->carried_banks),
          pipeline(*plan),
          block_(block_size(plan->transitions, largest_block)),
          draws_(std::size_t{plan->transitions} * block_) {}

    Time now = 0;  ///< since the origin
    Events events;
    ReadySet ready;
    Table<Streams> streams;  ///< by rank
    Table<ClockQueue<Time, Token>> carried;
    std::vector<Rival> rivals;  ///< room for breaking a tie
    bool made_a_choice = false;
    Forecast<Time> forecast;
    Pipeline pipeline;

    /// Leaves every clock stopped.
    void reset(RunSeed run) {
        Board::reset();
        now = 0;
        made_a_choice = false;
        events.clear();
        for (auto& queue : carried) queue.clear();
        for (Rank rank = 0; rank < plan->transitions; ++rank) {
            const Detail& detail = plan->details[rank];
            streams[rank].delay = Random(run, detail.stream, Purpose::delay);
            if (transitions[rank].action.may_tie) streams[rank].choice = Random(run, detail.stream, Purpose::choice);
            if (detail.servers > 1) streams[rank].clock = Random(run, detail.stream, Purpose::clock);
            transitions[rank].end_of_draws = rank * block_;
            if (detail.constant_delay) refill(rank);
        }
    }

    void advance_to(Time time) {
        now = time;
        stamp = to_double(time);
    }

    /// Moves both now and the origin to `time`. If that is too far for a Time, no clock is running.
    void rebase(Ticks time) {
        stamp = to_double(time);
        for (auto& queue : carried) queue.shift(static_cast<Time>(time), [&](Token& token) { token.rebase(stamp); });
        events.shift(static_cast<Time>(time));
        Board::rebase();
        origin += time;
        now = 0;
    }

    /// The next delay that was drawn ahead; it is used up only if `consume`.
    Time draw(Rank rank, bool consume = true) {
        TransitionState& transition = transitions[rank];
        const Time delay = draws_[transition.next_draw];
        transition.next_draw += static_cast<std::uint32_t>(consume);
        if (transition.next_draw == transition.end_of_draws) [[unlikely]]
            refill(rank);
        return delay;
    }

    [[nodiscard]] const Time* next_draw(const TransitionState& transition) const {
        return draws_.data() + transition.next_draw;
    }

    /// Blocks start short and double, so that a short run draws little that it does not use.
    [[gnu::noinline]] void refill(Rank rank) {
        TransitionState& transition = transitions[rank];
        const Detail& detail = plan->details[rank];
        const std::uint32_t begin = rank * block_;
        const std::uint32_t count = std::clamp(2 * (transition.end_of_draws - begin), 2U, block_);
        transition.next_draw = begin;
        transition.end_of_draws = begin + count;
        Time* draws = draws_.data() + begin;
        if (detail.sampler.delay().law == Law::fixed) {
            return std::fill(draws, draws + count, static_cast<Time>(detail.fixed_delay));
        }
        std::array<double, largest_block> delays;  // NOLINT(*-member-init): filled next
        detail.sampler.fill(std::span(delays).first(count), streams[rank].delay);
        const double per_unit = plan->timebase.per_unit();
        for (std::uint32_t i = 0; i < count; ++i) draws[i] = rounded<Time>(delays[i] * per_unit);
    }

    /// A transition's unused draws, for a caller that keeps its own place in them for a while.
    struct Draws {
        const Time* next = nullptr;
        const Time* end = nullptr;
    };
    [[nodiscard]] Draws draws_of(Rank rank) const {
        return {draws_.data() + transitions[rank].next_draw, draws_.data() + transitions[rank].end_of_draws};
    }
    void put_back(Rank rank, Draws draws) {
        transitions[rank].next_draw = static_cast<std::uint32_t>(draws.next - draws_.data());
    }

    [[nodiscard]] Time key_after(Time delay, Rank rank) const {
        if constexpr (wide) {
            if (delay >= forever) return Events::never;
        }
        return events.key(now + delay, rank);
    }

    static void count_clocks(TransitionState& transition, Tokens clocks, double at) {
        transition.busy += static_cast<double>(transition.clocks - clocks) * at;
        transition.clocks = clocks;
    }

    /// How many clocks the constant input arcs and the servers allow.
    [[nodiscard]] Tokens degree(const Detail& detail) const {
        Tokens degree = detail.servers;
        for (const Input& input : detail.inputs) {
            Tokens tokens = places[input.place].tokens;
            if (input.weight > 1) [[unlikely]]
                tokens /= input.weight;
            degree = std::min(degree, tokens);
        }
        return degree;
    }

    /// For every timing but `banked`, where the delay is constant.
    void set_clocks(Rank rank, Tokens wanted, bool spent) {
        TransitionState& transition = transitions[rank];
        if (transition.action.timing == Timing::immediate) return ready.set(rank, wanted > 0);
        if (transition.action.timing == Timing::carried) return start_carried(rank, wanted, spent);
        if (!spent && wanted == transition.clocks) return;
        // Exponential clocks have no memory, so when their number changes one draw at the new rate replaces the old.
        count_clocks(transition, wanted, stamp);
        Time delay = draw(rank, wanted > 0);
        if (transition.action.timing == Timing::pooled) delay = share_of(delay, std::max<Tokens>(wanted, 1));
        if (wanted > plan->details[rank].most_pooled) [[unlikely]]
            refuse_rate(*plan->details[rank].transition);
        events.set(rank, select(wanted > 0, key_after(delay, rank), Events::never));
    }

    /// For Refresh::simple.
    void refresh_simple(Rank rank, bool spent) {
        const TransitionState& transition = transitions[rank];
        if (transition.action.timing == Timing::probe) return refresh_probe(rank);
        if (transition.action.has_room_tests) {
            const bool lacks_room_only = transition.unmet != 0 && static_cast<std::uint32_t>(transition.unmet) == 0;
            blocked[rank].set(lacks_room_only ? 1 : 0, stamp);
        }
        set_clocks(rank, select<Tokens>(transition.unmet == 0, degree(plan->details[rank]), 0), spent);
    }

    /// Brings the token of the clock that ran out to the front of its ring.
    void pick_token(Rank rank) {
        const Detail& detail = plan->details[rank];
        TransitionState& transition = transitions[rank];
        if (transition.action.timing == Timing::pooled) {
            Ring& ring = places[detail.ring].ring;
            const auto clocks = static_cast<std::uint64_t>(transition.clocks);
            return std::swap(ring[0], ring[static_cast<std::uint32_t>(streams[rank].clock.below(clocks))]);
        }
        auto& queue = carried[detail.bank];
        if (detail.ring != none) places[detail.ring].ring.push_front(queue.front());
        queue.pop();
        count_clocks(transition, transition.clocks - 1, stamp);
    }

private:
    static constexpr std::uint32_t largest_block = 128;

    static Time share_of(Time delay, Tokens clocks) {
        if constexpr (wide) {
            if (delay >= Time{1} << 62U) [[unlikely]]
                return delay >= farthest ? delay : delay / clocks;
        }
        return (static_cast<NarrowTicks>(delay) + clocks / 2) / clocks;
    }

    void start_carried(Rank rank, Tokens wanted, bool spent) {
        const Detail& detail = plan->details[rank];
        TransitionState& transition = transitions[rank];
        if (!spent && wanted == transition.clocks) return;
        if (wanted > Plan::most_tracked) [[unlikely]]
            check_tracked(detail.inputs.front().place, wanted);
        auto& queue = carried[detail.bank];
        for (Tokens running = transition.clocks; running < wanted; ++running) {
            queue.push(now + draw(rank), detail.ring == none ? Token{} : places[detail.ring].ring.pop());
        }
        count_clocks(transition, wanted, stamp);
        const bool pending = !queue.empty() && (!wide || queue.due() < static_cast<Time>(forever - 2 * farthest));
        events.set(rank, pending ? events.key(queue.due(), rank) : Events::never);
    }

    std::uint32_t block_;
    Table<Time> draws_;
};

}  // namespace pnsim::simulation
