// The continuous-time Markov chain (CTMC) of a generalised stochastic Petri net (GSPN).
#pragma once

#include <span>
#include <vector>

#include "markov/markov_net.hpp"
#include "markov/rate_matrix.hpp"
#include "statespace/explicit/explorer.hpp"

namespace pnsim::markov {

/// Returns the rate of an exponential transition that can fire, or the weight of an immediate one. Throws Error for a
/// value that has no meaning.
[[nodiscard]] double rate_or_weight_of(const CoreNet& net, TransitionId id, const Marking& marking);

/// The firings of one state at a time, with their rates or, if they are immediate, their probabilities.
class Firings {
public:
    explicit Firings(const statespace::Explorer& explorer);

    void visit(StateId state);
    [[nodiscard]] std::span<const TransitionId> transitions() const { return transitions_; }
    [[nodiscard]] std::span<const double> rates() const { return rates_; }
    [[nodiscard]] bool are_immediate() const {
        return !transitions_.empty() && !explorer_.net().transitions[transitions_.front()].is_timed();
    }
    const Marking& marking();

private:
    const statespace::Explorer& explorer_;
    std::vector<double> constants_;  ///< by transition; 0 where the rate or weight varies
    StateId state_ = none;
    StateId read_ = none;
    statespace::Successors scratch_;
    Marking marking_;
    std::span<const TransitionId> transitions_;
    std::vector<double> rates_;
};

/// Time passes in a tangible state, and none in a vanishing one, where immediate transitions fire. The other kinds are
/// absorbing: the net is dead, its stop condition holds, or the state lies beyond the truncation level.
enum class StateKind : std::uint8_t { tangible, vanishing, dead, stopped, beyond };

[[nodiscard]] inline bool is_end(StateKind kind) { return kind == StateKind::dead || kind == StateKind::stopped; }

/// The chain of a net, truncated where the places without a bound together hold more than `max_level` tokens. Vanishing
/// markings are not eliminated: each stays as a state whose rates are its branching probabilities and whose time is not
/// counted. Its weight in a solution is then how often it is visited, which gives the throughputs of the immediate
/// transitions.
struct Ctmc {
    /// Explores the net up to the level `max_tokens`. Throws CutShort at a limit, and at `max_states_if_unbounded`
    /// states if the net is then proved to be unbounded.
    Ctmc(const MarkovNet& source, Tokens max_tokens, const SearchLimits& limits,
         std::size_t max_states_if_unbounded = SIZE_MAX);

    [[nodiscard]] StateId size() const { return matrix.size(); }
    [[nodiscard]] bool takes_time(StateId state) const { return kinds[state] != StateKind::vanishing; }
    [[nodiscard]] Marking marking(StateId state) const;

    const MarkovNet& markov;
    Tokens max_level;
    const CompiledNet& net;
    statespace::Explorer explorer;
    std::uint64_t spare_bytes;  ///< what the memory limit leaves for a reduction
    RateMatrix matrix;
    std::vector<StateKind> kinds;
    std::vector<Tokens> levels;  ///< by state; empty unless the truncation cut something off
};

}  // namespace pnsim::markov
