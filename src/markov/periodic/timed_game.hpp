// The token game of a net whose delays are fixed, on states that can be copied and compared.
#pragma once

#include <vector>

#include "markov/durations/absorption.hpp"
#include "markov/periodic/tick.hpp"

namespace pnsim::markov {

/// The rules of docs/reference/semantics.md for such a net. Its functions throw CutShort once the budget is spent.
class TimedGame {
public:
    /// With `follows_customers`, firings also report the waits and sojourns that they end.
    TimedGame(const CompiledNet& net, const MarkovNet& markov, bool follows_customers, Tick& tick, WorkBudget& budget);

    [[nodiscard]] TimedState initial_state();
    /// The transitions that may fire next without time passing, among which chance would choose.
    [[nodiscard]] std::vector<TransitionId> foremost(const TimedState& state);
    void fire(TimedState& state, TransitionId id, std::vector<Stay>& stays);
    /// The time until the next clock runs out, or `never`.
    [[nodiscard]] Ticks time_to_next(const TimedState& state);
    /// Lets time pass, but no more than that.
    void pass(TimedState& state, Ticks time);

    [[nodiscard]] const CompiledNet& net() const { return net_; }
    [[nodiscard]] bool stops_in(const TimedState& state) const { return markov_.stops_in(state.marking); }
    [[nodiscard]] bool follows_customers() const { return follows_customers_; }
    /// Whether the place's tokens are told apart.
    [[nodiscard]] bool tracks(PlaceId place) const { return tracks_[place]; }
    void spend(std::size_t units);

private:
    using Token = TimedState::Token;
    using Clock = TimedState::Clock;
    using Claim = TimedState::Claim;

    // The clocks, in timed_game.cpp.
    [[nodiscard]] double speed_in(const TimedState& state, TransitionId id) const;
    [[nodiscard]] Tokens clocks_wanted(const TimedState& state, TransitionId id) const;
    [[nodiscard]] Ticks delay_in(const TimedState& state, TransitionId id);
    void refresh(TimedState& state, TransitionId id);
    void stop_clocks(TimedState& state, TransitionId id, Tokens wanted);
    void start_clocks(TimedState& state, TransitionId id, Tokens wanted);
    static void discard(TimedState& state, TransitionId id, std::size_t clock);

    // The tokens, in timed_tokens.cpp.
    void claim(TimedState& state, TransitionId id, Clock& clock);
    /// Appends the next tokens in the place's order for which `is_free` holds, until there are `count` claims.
    template <class IsFree>
    void take_in_order(const TimedState& state, PlaceId place, std::size_t count, const IsFree& is_free,
                       std::vector<Claim>& claims);
    [[nodiscard]] std::vector<Claim> choose(const TimedState& state, TransitionId id, PlaceId place, Tokens count,
                                            const std::vector<Claim>& own);
    [[nodiscard]] Token remove(TimedState& state, const Claim& claim);
    void move_tokens(TimedState& state, TransitionId id, const std::vector<Claim>& own, std::vector<Stay>& stays);
    void put(TimedState& state, PlaceId place, TransitionId by, Token token);

    const CompiledNet& net_;
    const MarkovNet& markov_;
    bool follows_customers_;
    Tick& tick_;
    WorkBudget& budget_;
    std::vector<bool> tracks_;
    std::vector<std::vector<TransitionId>> readers_;  ///< by place
    std::vector<TransitionId> losers_;                ///< the transitions whose clocks lost claims in this firing
    Marking before_;
};

}  // namespace pnsim::markov
