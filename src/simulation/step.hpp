// The token game's one step, of which the compiler makes a version for each Path.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

#include "simulation/elaborate.hpp"
#include "simulation/state.hpp"
#include "simulation/ties.hpp"

namespace pnsim::simulation {

/// Any net.
struct GeneralPath {
    using Time = Ticks;
    static constexpr bool general = true;
    static constexpr DenseShape dense{};
};

/// A net with Plan::narrow. With `Transitions`, one of exactly that Plan::dense shape.
template <int Transitions = 0, int Tests = 0, int Changes = 0>
struct NarrowPath {
    using Time = NarrowTicks;
    static constexpr bool general = false;
    static constexpr DenseShape dense{Transitions, Tests, Changes};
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

template <class Path>
class Stepper {
public:
    using Time = typename Path::Time;

    /// `elaborate` is null on the narrow paths.
    Stepper(State<Time>& state, Elaborate* elaborate) : state_(state), plan_(*state.plan), elaborate_(elaborate) {}

    /// Starts the clocks of the initial marking.
    void start() {
        if constexpr (dense) {
            refresh_all(none);
        } else {
            for (Rank rank = 0; rank < state_.transitions.size(); ++rank) refresh(rank, false);
        }
    }

    /// After a change that no firing made.
    void refresh_scheduled() {
        for (const Rank rank : plan_.scheduled) refresh(rank, false);
    }

    /// Fires until `most` steps are made, the witness says so, or nothing is due by `limit`.
    [[gnu::flatten]] Stretch run(std::uint64_t most, Time limit, Witness* witness) {
        const Time last_key = state_.events.last_key(limit);
        Stretch done;
        while (done.steps < most) {
            const Rank rank = next(last_key);
            if (rank == none) break;
            fire(rank);
            ++done.steps;
            done.firings += state_.transitions[rank].action.shown;
            if (witness != nullptr && witness->stops_at(rank)) [[unlikely]]
                break;
        }
        return done;
    }

private:
    static constexpr bool dense = Path::dense.transitions > 0;

    /// Finds who fires next, and moves the time there.
    Rank next(Time last_key) {
        if (!dense && !state_.ready.empty()) {
            const Rank first = state_.ready.first();
            const bool asks = (Path::general || state_.ready.has_several()) && state_.transitions[first].action.may_tie;
            return asks ? TieBreaker<Time>(state_, elaborate_).among_ready(first) : first;
        }
        const Time key = earliest();
        if (key > last_key) [[unlikely]]
            return none;
        Time due = state_.events.due_of(key);
        if constexpr (Path::general) {
            if (plan_.step > 0) {
                const Time exact = std::exchange(due, Elaborate::end_of_step(state_, due));
                state_.counted.lateness += to_double(due - exact);
            }
        }
        state_.advance_to(due);
        const Rank first = state_.events.rank_of(key);
        return state_.transitions[first].action.may_tie ? TieBreaker<Time>(state_, elaborate_).among_due(first) : first;
    }

    Time earliest() {
        if constexpr (!dense) return state_.events.top();
        const Time* keys = state_.events.leaves();
        Time least = keys[0];
        for (int i = 1; i < Path::dense.transitions; ++i) least = std::min(least, keys[i]);
        return least;
    }

    void fire(Rank rank) {
        TransitionState& transition = state_.transitions[rank];
        ++transition.firings;
        if (Path::general && transition.action.intricate) {
            if constexpr (Path::general) elaborate_->fire(state_, rank);
        } else {
            if (!dense && transition.action.picks_token) state_.pick_token(rank);
            const double now = state_.stamp;
            for (const Change& change : rows<Path::dense.changes>(plan_.changes, transition.action.changes, rank)) {
                state_.template change<!dense>(change, now);
            }
            for (const Move& move : rows<1>(plan_.moves, transition.action.moves, rank)) carry_out(move, now);
        }
        if constexpr (dense) {
            refresh_all(rank);
        } else {
            refresh(rank, true);
            for (std::size_t i = std::exchange(state_.dirty_count, 0); i-- > 0;) {
                if (state_.dirty[i] != rank) refresh(state_.dirty[i], false);
            }
        }
    }

    template <int Width, class Row>
    static auto rows(const std::vector<Row>& table, Range range, Rank rank) {
        if constexpr (dense) {
            return std::span<const Row, Width>(table.data() + std::size_t{rank} * Width, Width);
        } else {
            return range.of(table);
        }
    }

    /// The tests only skip what would do nothing, so the dense paths leave them out.
    void carry_out(const Move& move, double now) {
        const Token token = state_.places[move.from].ring.pop();
        state_.places[move.to].ring.push({now, token.born + move.is_new * now, token.tag + move.entrance});
        state_.record(move.wait, now - token.since);
        if (!dense && move.joins == 0) return;
        state_.record(move.sojourn, now - token.born);
        state_.change_population(move.flow, move.joins, now);
        if (plan_.tells_entrances_apart) state_.record(move.joins < 0 ? token.tag : no_series, now - token.born);
    }

    void refresh(Rank rank, bool spent) {
        const TransitionState& transition = state_.transitions[rank];
        const bool enabled = transition.unmet == 0;
        if (transition.action.refresh == Refresh::single) {
            if (!spent && enabled == (transition.clocks != 0)) return;
            state_.events.set(rank, state_.single_key(rank, enabled, true, 0));
        } else if (transition.action.refresh == Refresh::immediate) {
            state_.ready.set(rank, enabled);
        } else if (!Path::general || transition.action.refresh == Refresh::simple) {
            state_.refresh_simple(rank, spent);
        } else if constexpr (Path::general) {
            elaborate_->refresh(state_, rank, spent);
        }
    }

    void refresh_all(Rank fired) {
        Time* keys = state_.events.leaves();
#pragma GCC unroll 4
        for (Rank rank = 0; rank < Path::dense.transitions; ++rank) {
            bool enabled = true;
            for (const DenseTest& test : rows<Path::dense.tests>(plan_.dense_tests, {}, rank)) {
                enabled &= test.interval.holds(state_.places[test.place].tokens);
            }
            keys[rank] = state_.single_key(rank, enabled, rank == fired, keys[rank]);
        }
    }

    State<Time>& state_;
    const Plan& plan_;
    Elaborate* elaborate_;
};

}  // namespace pnsim::simulation
