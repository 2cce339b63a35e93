// The markings of a net with general delays, each with the general clocks that it has.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "markov/ctmc.hpp"
#include "markov/long_run.hpp"
#include "markov/numbering.hpp"

namespace pnsim::markov {

/// The state graph of a Markov regenerative net. A clock is *aged* once it has run for some time. Where none is, the
/// future does not depend on the past, so the process regenerates.
class ClockGraph {
public:
    /// Which states are explored.
    struct Scope {
        Marking limits;  ///< by place; a firing that would put more tokens loses them
        /// These places are put back to `level` after every firing.
        std::vector<PlaceId> held;
        Tokens level = 0;
        std::size_t max_states = SIZE_MAX;
    };
    /// The firing of an exponential or immediate transition, or the running out of the clock.
    struct Move {
        TransitionId transition = 0;
        StateId target = 0;
        double rate = 0;           ///< a probability, if the state is vanishing
        bool keeps_clock = false;  ///< an aged clock survives it
        bool is_cut = false;       ///< it lost tokens at a limit
    };
    struct State {
        StateKind kind = StateKind::tangible;
        std::uint32_t law = none;  ///< of the clock that runs or is aged here
        double speed = 0;          ///< of that clock; it is 0 in a vanishing state
        std::vector<Move> moves;
        Move expiry;  ///< if the clock runs

        [[nodiscard]] bool runs() const { return speed > 0; }
    };
    /// A delay, with the values that its arguments had when its clock started.
    struct Law {
        TransitionId transition = 0;
        net::DelayValues delay;
    };

    /// Explores from the initial marking. Throws Error if two general clocks run at once, and CutShort at a limit.
    ClockGraph(const MarkovNet& markov, const Scope& scope, Resources& resources);
    /// Explores from some states of another graph.
    ClockGraph(const ClockGraph& other, std::span<const StateId> starts, const Scope& scope, Resources& resources);

    [[nodiscard]] StateId size() const { return keys_.size(); }
    [[nodiscard]] Tokens tokens(StateId state, PlaceId place) const { return keys_[state][place]; }
    [[nodiscard]] Marking marking(StateId state) const;

    [[nodiscard]] const CoreNet& net() const { return net_; }

    StateId seeds = 0;  ///< the search began at the states below this number
    std::vector<State> states;
    std::vector<Law> laws;
    std::vector<bool> overflows;  ///< by place: whether it lost tokens at its limit
    Tokens greatest_gain = 1;     ///< of an open place in one firing

private:
    /// The clocks of a state: their laws, in the order of their transitions, and which of them is aged.
    struct Clocks {
        std::vector<std::uint32_t> laws;
        std::uint32_t aged = none;
    };
    /// A move whose target is looked for once all the states within the limits are known.
    struct Overflow {
        StateId source = 0;
        std::size_t move = 0;  ///< SIZE_MAX for the expiry
        Marking key;
    };

    void explore(Resources& resources);
    void expand(StateId state);
    void add_moves(StateId state, const Marking& from, const Clocks& clocks, TransitionId fired, double rate);
    void aim(StateId state, Move move, bool is_expiry, Marking marking, const Clocks& kept);
    void redirect(const Overflow& overflow);
    [[nodiscard]] Marking key_of(Marking marking, const Clocks& kept);
    [[nodiscard]] Clocks clocks_in(StateId state) const;
    [[nodiscard]] std::uint32_t law_drawn_in(const Marking& marking, TransitionId transition);
    [[nodiscard]] double speed_of_clock(const Law& law, const net::MarkingRule& rule) const;
    void require_one_clock(const Marking& marking, const Clocks& clocks) const;

    const MarkovNet& markov_;
    const CompiledNet& net_;
    Scope scope_;
    Numbering keys_;  ///< each is a marking, then the law of the aged clock, and then the laws of all clocks
    std::map<std::pair<TransitionId, std::vector<double>>, std::uint32_t> law_numbers_;
    std::vector<Overflow> pending_;
};

}  // namespace pnsim::markov
