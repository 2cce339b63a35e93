// One firing, and the engine's inner loop. They are templates over a path, which fixes the type of time, the scheduler
// and the widths of the tables, so that each kind of net gets code with only the features that it uses.
#pragma once

#include <cstdint>
#include <span>

#include "simulation/engine/general_rules.hpp"
#include "simulation/engine/moves.hpp"
#include "simulation/engine/scheduler.hpp"
#include "simulation/engine/state.hpp"
#include "simulation/fast/firing_log.hpp"

namespace pnsim::simulation {

/// The path for nets of any size. With Ticks it runs every net, and with Ticks64 those that
/// EngineTables::uses_64_bit_time allows. `Plain` narrows that to those with EngineTables::has_plain_clocks.
template <class TimeType, bool Plain = false>
struct SparsePath {
    using Time = TimeType;
    using Scheduler = SparseScheduler<Time, Plain>;
    static constexpr bool general = State<Time>::has_128_bit_time;
    static constexpr bool dense = false;
    static constexpr bool plain = Plain;
    static constexpr std::size_t changes = std::dynamic_extent;
    static constexpr std::size_t moves = std::dynamic_extent;
};

/// The path for a tiny net with exactly this DenseShape.
template <TransitionSlot Transitions, TransitionSlot Tests, std::size_t Changes>
struct DensePath {
    using Time = Ticks64;
    using Scheduler = DenseScheduler<Transitions, Tests>;
    static constexpr bool general = false;
    static constexpr bool dense = true;
    static constexpr bool plain = true;
    static constexpr std::size_t changes = Changes;
    static constexpr std::size_t moves = 1;
};

/// Is called after each firing, and may end the inner loop there.
class FiringObserver {
public:
    virtual bool stops_at(TransitionSlot fired) = 0;

protected:
    FiringObserver() = default;
    FiringObserver(const FiringObserver&) = default;
    FiringObserver(FiringObserver&&) = default;
    FiringObserver& operator=(const FiringObserver&) = default;
    FiringObserver& operator=(FiringObserver&&) = default;
    ~FiringObserver() = default;
};

/// How much one call of `run_steps` did.
struct StepCounts {
    std::uint64_t steps = 0;
    std::uint64_t firings = 0;  ///< The steps without the hidden parts of holds.
};

/// Returns a transition's rows of a table. If all transitions have `Width` rows, the range need not be read.
template <std::size_t Width, class Row>
std::span<const Row, Width> rows(const Row* table, const IndexRange& range, TransitionSlot slot) {
    if constexpr (Width == std::dynamic_extent) {
        return {table + range.begin, table + range.end};
    } else {
        return std::span<const Row, Width>(table + slot * Width, Width);
    }
}

/// Fires one transition: it changes the marking, moves the tokens, and has the scheduler update the clocks.
template <class Path>
class Step {
public:
    Step(State<typename Path::Time>& state, GeneralRules* general_rules)
        : state_(state),
          general_rules_(general_rules),
          transitions_(state.transitions.data()),
          changes_(state.changes.data()),
          moves_(state.moves.empty() ? nullptr : state.moves.data()),
          tells_entrances_apart_(state.tables->tells_entrances_apart),
          has_non_preemptible_(state.tables->non_preemptible_count > 0) {}

    /// Returns 1, or 0 for a hidden part of a hold.
    std::uint8_t fire(typename Path::Scheduler& scheduler, TransitionSlot slot) const {
        TransitionState& transition = transitions_[slot];
        const HotData& hot = transition.hot;
        const std::uint8_t counts_as_firing = hot.counts_as_firing;
        // The choice of the next firing depends on the clocks but not on the moves. So the moves go last, unless a
        // clock that starts must hold or claim a token that has just moved.
        bool clocks_last = Path::general || (!Path::plain && has_non_preemptible_);
        scheduler.before_firing(slot);
        ++transition.firings;
        if (!Path::plain && hot.firing_method != FiringMethod::front && prepare_or_fire(slot, hot.firing_method)) {
            clocks_last = true;
        } else {
            const double now = state_.stamp;
            for (const ResolvedChange& change : rows<Path::changes>(changes_, hot.changes, slot)) {
                state_.template change<!Path::dense>(change, now);
            }
            if (!clocks_last) scheduler.after_firing(slot);
            if (!Path::dense || moves_ != nullptr) {
                for (const ResolvedMove& move : rows<Path::moves>(moves_, hot.moves, slot)) {
                    apply_move<Path::dense>(state_, move, now, tells_entrances_apart_);
                }
            }
            if constexpr (Path::general) {
                if (hot.finishes_outputs) general_rules_->finish_outputs(state_, slot);
            }
        }
        if (clocks_last) scheduler.after_firing(slot);
        return counts_as_firing;
    }

private:
    /// Puts the tokens where the Moves expect them. If the Changes and Moves do not describe this firing, it makes the
    /// firing itself, and returns true.
    [[nodiscard]] bool prepare_or_fire(TransitionSlot slot, FiringMethod method) const {
        if constexpr (Path::general) {
            if (method == FiringMethod::general_rules) general_rules_->fire(state_, slot);
            if (method == FiringMethod::prepared) general_rules_->prepare_inputs(state_, slot);
            if (method >= FiringMethod::prepared) return method == FiringMethod::general_rules;
        }
        const TransitionInfo& info = state_.tables->transition_info[slot];
        if (method == FiringMethod::picked || info.picks_token) state_.pick_token(slot);
        if (method == FiringMethod::picked) return false;
        const EffectInfo& output = info.effects[info.losing_effect];
        if (state_.places[output.place].tokens < output.capacity) return false;
        fire_with_loss(state_, slot, output);
        return true;
    }

    State<typename Path::Time>& state_;
    GeneralRules* general_rules_;
    TransitionState* transitions_;
    const ResolvedChange* changes_;
    const ResolvedMove* moves_;
    bool tells_entrances_apart_;
    bool has_non_preemptible_;
};

/// Fires until `max_steps` steps are made, the observer stops it, or nothing is due by `limit`.
template <class Path, class Time>
[[gnu::flatten, gnu::noinline]] StepCounts run_steps(State<Time>& state, GeneralRules* general_rules,
                                                     std::uint64_t max_steps, Time limit, FiringObserver* observer) {
    typename Path::Scheduler scheduler(state, general_rules);
    const Step<Path> step(state, general_rules);
    const Time last_key = state.events.last_key(limit);
    StepCounts done;
    for (TransitionSlot slot = 0; done.steps < max_steps && scheduler.next(last_key, slot);) {
        ++done.steps;
        done.firings += step.fire(scheduler, slot);
        if (observer != nullptr) [[unlikely]] {
            scheduler.write_back();
            // The observer may have changed the state, so do not write back.
            if (observer->stops_at(slot)) return done;
        }
    }
    scheduler.write_back();
    return done;
}

/// Fills the log with the next firings of a dense net, as far as they are due by `limit`.
template <class Scheduler, bool WithDraws>
[[gnu::flatten, gnu::noinline]] void log_steps(State<Ticks64>& state, std::size_t max_steps, Ticks64 limit,
                                               FiringLog& log) {
    Scheduler scheduler(state, nullptr);
    const Ticks64 last_key = state.events.last_key(limit);
    std::size_t count = 0;
    std::array<std::size_t, DenseShape::max_transitions> draws{};
    for (TransitionSlot slot = 0; count < max_steps && scheduler.choose(last_key, slot); ++count) {
        log.times[count] = scheduler.now();
        log.slots[count] = slot;
        scheduler.before_firing(slot);
#pragma GCC unroll 4
        for (TransitionSlot other = 0; other < (WithDraws ? Scheduler::slots : 0); ++other) {
            log.draws[other][draws[other]] = {scheduler.offered(other).delay, count};
            draws[other] += static_cast<std::size_t>(scheduler.offered(other).uses);
        }
    }
    log.count = count;
    log.draw_counts = draws;
    state.advance_to(scheduler.now());
    scheduler.write_back();
}

/// Does the same as `run_steps` without an observer, a log at a time where that is possible and pays.
template <class Path>
StepCounts run_logged_steps(State<Ticks64>& state, const LogPlayer& player, std::uint64_t max_steps, Ticks64 limit) {
    constexpr std::uint64_t shortest_log = 16;
    StepCounts done;
    FiringLog log;
    while (max_steps - done.steps >= shortest_log && player.can_play(state)) {
        const std::uint64_t wanted = std::min<std::uint64_t>(max_steps - done.steps, FiringLog::capacity);
        using Scheduler = typename Path::Scheduler;
        (state.controls.is_on() ? log_steps<Scheduler, true> : log_steps<Scheduler, false>)(state, wanted, limit, log);
        if (log.count > 0) done.firings += player.play(state, log);
        done.steps += log.count;
        if (log.count < wanted) return done;
    }
    const StepCounts rest = run_steps<Path>(state, nullptr, max_steps - done.steps, limit, nullptr);
    return {done.steps + rest.steps, done.firings + rest.firings};
}

}  // namespace pnsim::simulation
