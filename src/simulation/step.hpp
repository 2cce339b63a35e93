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
    board.hand_over_if_full(*move.wait);
    if (!crosses) return;
    *sojourn = now - born;
    board.hand_over_if_full(*move.sojourn);
    if (tells_entrances_apart) board.record(select(move.joins < 0, tag, no_series), now - born);
}

/// Fires until `most` steps are made, the witness says so, or nothing is due by `limit`.
template <class Path, class Time>
[[gnu::flatten, gnu::noinline]] Stretch play(State<Time>& state, Elaborate* elaborate, std::uint64_t most, Time limit,
                                             Witness* witness) {
    typename Path::Agenda agenda(state, elaborate);
    const Time last_key = state.events.last_key(limit);
    const bool tells_entrances_apart = state.plan->tells_entrances_apart;
    TransitionState* const transitions = state.transitions.data();
    const WiredChange* const changes = state.changes.data();
    const WiredMove* const moves = state.moves.data();
    const bool carries = Path::general || state.plan->carried_banks > 0;
    Stretch done;
    for (Rank rank = 0; done.steps < most && agenda.next(last_key, rank);) {
        TransitionState& transition = transitions[rank];
        const Action& action = transition.action;
        agenda.before_firing(rank);
        ++transition.firings;
        ++done.steps;
        done.firings += action.shown;
        if (Path::general && action.taking == Taking::intricate) {
            if constexpr (Path::general) elaborate->fire(state, rank);
        } else {
            if (!Path::dense && action.taking == Taking::picked) state.pick_token(rank);
            if constexpr (Path::general) {
                if (action.taking == Taking::staged) elaborate->stage(state, rank);
            }
            const double now = state.stamp;
            for (const WiredChange& change : rows<Path::changes>(changes, action.changes, rank)) {
                state.template change<!Path::dense>(change, now);
            }
            // The choice of the next firing waits for the clocks but not for the moves, so those go last, unless a
            // clock that starts must carry a token that has just moved.
            if (!carries) agenda.after_firing(rank);
            for (const WiredMove& move : rows<Path::moves>(moves, action.moves, rank)) {
                carry_out<Path>(state, move, now, tells_entrances_apart);
            }
            if constexpr (Path::general) {
                if (action.lines_up) elaborate->line_up(state, rank);
            }
        }
        if (carries) agenda.after_firing(rank);
        if (witness != nullptr) [[unlikely]] {
            agenda.write_back();
            if (witness->stops_at(rank)) break;
        }
    }
    agenda.write_back();
    return done;
}

}  // namespace pnsim::simulation
