// The token game's one step, of which the compiler makes a version for each Path.
#pragma once

#include <cstdint>
#include <span>

#include "simulation/engine/general_rules.hpp"
#include "simulation/engine/scheduler.hpp"
#include "simulation/engine/state.hpp"

namespace pnsim::simulation {

/// With Ticks, any net; with NarrowTicks, one with EngineTables::narrow.
template <class TimeType>
struct SparsePath {
    using Time = TimeType;
    using Scheduler = SparseScheduler<Time>;
    static constexpr bool general = State<Time>::wide;
    static constexpr bool dense = false;
    static constexpr std::size_t changes = std::dynamic_extent;
    static constexpr std::size_t moves = std::dynamic_extent;
};

/// A net with exactly that EngineTables::dense shape.
template <TransitionSlot Transitions, TransitionSlot Tests, std::size_t Changes>
struct DensePath {
    using Time = NarrowTicks;
    using Scheduler = DenseScheduler<Transitions, Tests>;
    static constexpr bool general = false;
    static constexpr bool dense = true;
    static constexpr std::size_t changes = Changes;
    static constexpr std::size_t moves = 1;
};

/// Looks at each firing, and may end the stretch with it.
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

struct Stretch {
    std::uint64_t steps = 0;
    std::uint64_t firings = 0;  ///< the steps but for the hidden parts of holds
};

/// A transition's rows of a table. Where all have the same number, finding them needs no look-up.
template <std::size_t Width, class Row>
std::span<const Row, Width> rows(const Row* table, const IndexRange& range, TransitionSlot slot) {
    if constexpr (Width == std::dynamic_extent) {
        return {table + range.begin, table + range.end};
    } else {
        return std::span<const Row, Width>(table + slot * Width, Width);
    }
}

/// The test for `joins` only skips what would do nothing, so the dense paths leave it out.
template <class Path>
void carry_out(SimulationState& run_state, const WiredMove& move, double now, bool tells_entrances_apart) {
    // A load that may follow a store to the same place waits until the addresses of all earlier stores are known. So
    // every cursor is read before anything is written where a cursor points, which makes a small net a third faster.
    const bool crosses = Path::dense || move.joins != 0;
    const Token& taken = move.from->pop();
    if constexpr (!Path::dense) move.from->rewind_if_empty();
    Token& put = move.to->push();
    double& wait = move.wait->append();
    double* sojourn = crosses ? &move.sojourn->append() : nullptr;
    const double since = taken.since;
    const double born = taken.born;
    const std::uint32_t tag = taken.tag;
    if (crosses) SimulationState::change_population(*move.population, move.joins, now);
    put.since = now;
    put.born = born + move.is_new * now;
    put.tag = tag + move.entrance;
    wait = now - since;
    run_state.hand_over_if_full(*move.wait, born);
    if (!crosses) return;
    *sojourn = now - born;
    run_state.hand_over_if_full(*move.sojourn, born);
    if (tells_entrances_apart) run_state.record(select(move.joins < 0, tag, no_series), now - born, born);
}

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
          carries_(state.tables->non_preemptible_count > 0) {}

    /// Returns 1, or 0 for a hidden part of a hold.
    std::uint8_t fire(typename Path::Scheduler& scheduler, TransitionSlot slot) const {
        TransitionState& transition = transitions_[slot];
        const HotData& hot = transition.hot;
        const std::uint8_t shown = hot.shown;
        // The choice of the next firing waits for the clocks but not for the moves, so those go last, unless a clock
        // that starts must carry or claim a token that has just moved.
        const bool clocks_last = Path::general || (!Path::dense && carries_);
        scheduler.before_firing(slot);
        ++transition.firings;
        if (Path::general && hot.taking == Taking::intricate) {
            if constexpr (Path::general) general_rules_->fire(state_, slot);
        } else {
            if (!Path::dense && hot.taking == Taking::picked) state_.pick_token(slot);
            if constexpr (Path::general) {
                if (hot.taking == Taking::staged) general_rules_->stage(state_, slot);
            }
            const double now = state_.stamp;
            for (const WiredChange& change : rows<Path::changes>(changes_, hot.changes, slot)) {
                state_.template change<!Path::dense>(change, now);
            }
            if (!clocks_last) scheduler.after_firing(slot);
            if (!Path::dense || moves_ != nullptr) {
                for (const WiredMove& move : rows<Path::moves>(moves_, hot.moves, slot)) {
                    carry_out<Path>(state_, move, now, tells_entrances_apart_);
                }
            }
            if constexpr (Path::general) {
                if (hot.enqueues) general_rules_->enqueue(state_, slot);
            }
        }
        if (clocks_last) scheduler.after_firing(slot);
        return shown;
    }

private:
    State<typename Path::Time>& state_;
    GeneralRules* general_rules_;
    TransitionState* transitions_;
    const WiredChange* changes_;
    const WiredMove* moves_;
    bool tells_entrances_apart_;
    bool carries_;
};

/// Fires until `most` steps are made, the witness says so, or nothing is due by `limit`.
template <class Path, class Time>
[[gnu::flatten, gnu::noinline]] Stretch play(State<Time>& state, GeneralRules* general_rules, std::uint64_t most,
                                             Time limit, FiringObserver* observer) {
    typename Path::Scheduler scheduler(state, general_rules);
    const Step<Path> step(state, general_rules);
    const Time last_key = state.events.last_key(limit);
    Stretch done;
    for (TransitionSlot slot = 0; done.steps < most && scheduler.next(last_key, slot);) {
        ++done.steps;
        done.firings += step.fire(scheduler, slot);
        if (observer != nullptr) [[unlikely]] {
            scheduler.write_back();
            if (observer->stops_at(slot)) return done;  // it may have changed the state behind the agenda
        }
    }
    scheduler.write_back();
    return done;
}

}  // namespace pnsim::simulation
