// The token game's one step, of which the compiler makes a version for each Path.
#pragma once

#include <cstdint>
#include <span>

#include "simulation/agenda.hpp"
#include "simulation/elaborate.hpp"
#include "simulation/state.hpp"

namespace pnsim::simulation {

/// With Ticks, any net; with NarrowTicks, one with Plan::narrow.
template <class TimeType>
struct SparsePath {
    using Time = TimeType;
    using Agenda = SparseAgenda<Time>;
    static constexpr bool general = State<Time>::wide;
    static constexpr bool dense = false;
    static constexpr std::size_t changes = std::dynamic_extent;
    static constexpr std::size_t moves = std::dynamic_extent;
};

/// A net with exactly that Plan::dense shape.
template <Rank Transitions, Rank Tests, std::size_t Changes>
struct DensePath {
    using Time = NarrowTicks;
    using Agenda = DenseAgenda<Transitions, Tests>;
    static constexpr bool general = false;
    static constexpr bool dense = true;
    static constexpr std::size_t changes = Changes;
    static constexpr std::size_t moves = 1;
};

/// Looks at each firing, and may end the stretch with it.
class Witness {
public:
    virtual bool stops_at(Rank fired) = 0;

protected:
    Witness() = default;
    Witness(const Witness&) = default;
    Witness(Witness&&) = default;
    Witness& operator=(const Witness&) = default;
    Witness& operator=(Witness&&) = default;
    ~Witness() = default;
};

struct Stretch {
    std::uint64_t steps = 0;
    std::uint64_t firings = 0;  ///< the steps but for the hidden parts of holds
};

/// A transition's rows of a table. Where all have the same number, finding them needs no look-up.
template <std::size_t Width, class Row>
std::span<const Row, Width> rows(const Row* table, const Range& range, Rank rank) {
    if constexpr (Width == std::dynamic_extent) {
        return {table + range.begin, table + range.end};
    } else {
        return std::span<const Row, Width>(table + rank * Width, Width);
    }
}

/// The test for `joins` only skips what would do nothing, so the dense paths leave it out.
template <class Path>
void carry_out(Board& board, const WiredMove& move, double now, bool tells_entrances_apart) {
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
    if (crosses) Board::change_population(*move.population, move.joins, now);
    put.since = now;
    put.born = born + move.is_new * now;
    put.tag = tag + move.entrance;
    wait = now - since;
    board.hand_over_if_full(*move.wait, born);
    if (!crosses) return;
    *sojourn = now - born;
    board.hand_over_if_full(*move.sojourn, born);
    if (tells_entrances_apart) board.record(select(move.joins < 0, tag, no_series), now - born, born);
}

template <class Path>
class Step {
public:
    Step(State<typename Path::Time>& state, Elaborate* elaborate)
        : state_(state),
          elaborate_(elaborate),
          transitions_(state.transitions.data()),
          changes_(state.changes.data()),
          moves_(state.moves.empty() ? nullptr : state.moves.data()),
          tells_entrances_apart_(state.plan->tells_entrances_apart),
          carries_(state.plan->carried_banks > 0) {}

    /// Returns 1, or 0 for a hidden part of a hold.
    std::uint8_t fire(typename Path::Agenda& agenda, Rank rank) const {
        TransitionState& transition = transitions_[rank];
        const Action& action = transition.action;
        const std::uint8_t shown = action.shown;
        // The choice of the next firing waits for the clocks but not for the moves, so those go last, unless a clock
        // that starts must carry or claim a token that has just moved.
        const bool clocks_last = Path::general || (!Path::dense && carries_);
        agenda.before_firing(rank);
        ++transition.firings;
        if (Path::general && action.taking == Taking::intricate) {
            if constexpr (Path::general) elaborate_->fire(state_, rank);
        } else {
            if (!Path::dense && action.taking == Taking::picked) state_.pick_token(rank);
            if constexpr (Path::general) {
                if (action.taking == Taking::staged) elaborate_->stage(state_, rank);
            }
            const double now = state_.stamp;
            for (const WiredChange& change : rows<Path::changes>(changes_, action.changes, rank)) {
                state_.template change<!Path::dense>(change, now);
            }
            if (!clocks_last) agenda.after_firing(rank);
            if (!Path::dense || moves_ != nullptr) {
                for (const WiredMove& move : rows<Path::moves>(moves_, action.moves, rank)) {
                    carry_out<Path>(state_, move, now, tells_entrances_apart_);
                }
            }
            if constexpr (Path::general) {
                if (action.lines_up) elaborate_->line_up(state_, rank);
            }
        }
        if (clocks_last) agenda.after_firing(rank);
        return shown;
    }

private:
    State<typename Path::Time>& state_;
    Elaborate* elaborate_;
    TransitionState* transitions_;
    const WiredChange* changes_;
    const WiredMove* moves_;
    bool tells_entrances_apart_;
    bool carries_;
};

/// Fires until `most` steps are made, the witness says so, or nothing is due by `limit`.
template <class Path, class Time>
[[gnu::flatten, gnu::noinline]] Stretch play(State<Time>& state, Elaborate* elaborate, std::uint64_t most, Time limit,
                                             Witness* witness) {
    typename Path::Agenda agenda(state, elaborate);
    const Step<Path> step(state, elaborate);
    const Time last_key = state.events.last_key(limit);
    Stretch done;
    for (Rank rank = 0; done.steps < most && agenda.next(last_key, rank);) {
        ++done.steps;
        done.firings += step.fire(agenda, rank);
        if (witness != nullptr) [[unlikely]] {
            agenda.write_back();
            if (witness->stops_at(rank)) return done;  // it may have changed the state behind the agenda
        }
    }
    agenda.write_back();
    return done;
}

}  // namespace pnsim::simulation
