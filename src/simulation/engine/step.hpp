// One firing, and the engine's inner loop. They are templates over a path, which fixes the type of time, the scheduler
// and the widths of the tables, so that each kind of net gets code with only the features that it uses.
#pragma once

#include <cstdint>
#include <span>

#include "simulation/engine/general_rules.hpp"
#include "simulation/engine/scheduler.hpp"
#include "simulation/engine/state.hpp"

namespace pnsim::simulation {

/// The path for nets of any size. With Ticks it runs every net, and with Ticks64 those that
/// EngineTables::uses_64_bit_time allows.
template <class TimeType>
struct SparsePath {
    using Time = TimeType;
    using Scheduler = SparseScheduler<Time>;
    static constexpr bool general = State<Time>::has_128_bit_time;
    static constexpr bool dense = false;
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

/// Moves one token, and records its wait and, if it leaves a flow, its sojourn. The test of `population_change` only
/// skips work that would have no effect, so the dense paths leave it out.
template <class Path>
void apply_move(SimulationState& run_state, const ResolvedMove& move, double now, bool tells_entrances_apart) {
    // A load that may follow a store to the same address waits until the addresses of all earlier stores are known. So
    // all indices of buffers are read before anything is written through them, which makes a small net a third faster.
    const bool crosses = Path::dense || move.population_change != 0;
    const Token& taken = move.from->pop();
    if constexpr (!Path::dense) move.from->rewind_if_empty();
    Token& put = move.to->push();
    double& wait = move.wait->append();
    double* sojourn = crosses ? &move.sojourn->append() : nullptr;
    const double since = taken.since;
    const double born = taken.born;
    const std::uint32_t tag = taken.tag;
    if (crosses) SimulationState::change_population(*move.population, move.population_change, now);
    put.since = now;
    put.born = born + move.is_new * now;
    put.tag = tag + move.entrance;
    wait = now - since;
    run_state.flush_if_full(*move.wait, born);
    if (!crosses) return;
    *sojourn = now - born;
    run_state.flush_if_full(*move.sojourn, born);
    if (tells_entrances_apart) run_state.record(select(move.population_change < 0, tag, no_series), now - born, born);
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
        const bool clocks_last = Path::general || (!Path::dense && has_non_preemptible_);
        scheduler.before_firing(slot);
        ++transition.firings;
        if (Path::general && hot.firing_method == FiringMethod::general_rules) {
            if constexpr (Path::general) general_rules_->fire(state_, slot);
        } else {
            if (!Path::dense && hot.firing_method == FiringMethod::picked) state_.pick_token(slot);
            if constexpr (Path::general) {
                if (hot.firing_method == FiringMethod::prepared) general_rules_->prepare_inputs(state_, slot);
            }
            const double now = state_.stamp;
            for (const ResolvedChange& change : rows<Path::changes>(changes_, hot.changes, slot)) {
                state_.template change<!Path::dense>(change, now);
            }
            if (!clocks_last) scheduler.after_firing(slot);
            if (!Path::dense || moves_ != nullptr) {
                for (const ResolvedMove& move : rows<Path::moves>(moves_, hot.moves, slot)) {
                    apply_move<Path>(state_, move, now, tells_entrances_apart_);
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
    State<typename Path::Time>& state_;
    GeneralRules* general_rules_;
    TransitionState* transitions_;
    const ResolvedChange* changes_;
    const ResolvedMove* moves_;
    bool tells_entrances_apart_;
    bool has_non_preemptible_;
};

/// Fires until `max_steps` steps are made, the observer stops it, or nothing is due by `limit`. A dense path has a
/// second instance for runs with control variates, so that the first pays nothing for them.
template <class Path, bool DenseWithControls = false, class Time>
[[gnu::flatten, gnu::noinline]] StepCounts run_steps(State<Time>& state, GeneralRules* general_rules,
                                                     std::uint64_t max_steps, Time limit, FiringObserver* observer) {
    if constexpr (Path::dense && !DenseWithControls) {
        if (state.controls.is_on()) return run_steps<Path, true>(state, general_rules, max_steps, limit, observer);
    }
    typename Path::Scheduler scheduler(state, general_rules);
    const Step<Path> step(state, general_rules);
    const Time last_key = state.events.last_key(limit);
    StepCounts done;
    for (TransitionSlot slot = 0; done.steps < max_steps && scheduler.next(last_key, slot);) {
        ++done.steps;
        if constexpr (DenseWithControls) {
            scheduler.fire_with_controls([&] { done.firings += step.fire(scheduler, slot); });
        } else {
            done.firings += step.fire(scheduler, slot);
        }
        if (observer != nullptr) [[unlikely]] {
            scheduler.write_back();
            // The observer may have changed the state, so do not write back.
            if (observer->stops_at(slot)) return done;
        }
    }
    scheduler.write_back();
    return done;
}

}  // namespace pnsim::simulation
