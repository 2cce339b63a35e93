// The Markov chain of a net, from the explorer's graph.
#pragma once

#include <span>
#include <vector>

#include "markov/markov_net.hpp"
#include "markov/rate_matrix.hpp"
#include "statespace/explicit/explorer.hpp"

namespace pnsim::markov {

/// Of an enabled exponential transition, with all its clocks. Throws Error unless it is positive and finite.
[[nodiscard]] double rate_of(const CompiledNet& net, TransitionId id, const Marking& marking);
/// The same or, of an immediate transition that can fire, its weight.
[[nodiscard]] double rate_or_weight_of(const CompiledNet& net, TransitionId id, const Marking& marking);

/// The firings of one state at a time, with their rates or, if they are immediate, their probabilities.
class Firings {
public:
    explicit Firings(const statespace::Explorer& explorer);

    void visit(statespace::StateId state);
    [[nodiscard]] std::span<const TransitionId> transitions() const { return transitions_; }
    [[nodiscard]] std::span<const double> rates() const { return rates_; }
    [[nodiscard]] bool are_immediate() const {
        return !transitions_.empty() && !explorer_.net().transitions[transitions_.front()].is_timed();
    }
    const Marking& marking();

private:
    const statespace::Explorer& explorer_;
    std::vector<double> constants_;  ///< by transition; 0 where the rate or weight varies
    statespace::StateId state_ = none;
    statespace::StateId read_ = none;
    statespace::Successors scratch_;
    Marking marking_;
    std::span<const TransitionId> transitions_;
    std::vector<double> rates_;
};

enum class StateKind : std::uint8_t { tangible, vanishing, dead, stopped, beyond };

[[nodiscard]] inline bool is_end(StateKind kind) { return kind == StateKind::dead || kind == StateKind::stopped; }

/// A vanishing marking stays in it, as a state whose rates are its probabilities and whose time is not counted. Its
/// weight in a solution is then how often it is visited, which gives the immediate transitions their throughputs.
struct Ctmc {
    /// Explores the net up to that level. Throws CutShort at a limit, and at `most_if_endless` states if the net is
    /// then proved to be unbounded.
    Ctmc(const MarkovNet& source, Tokens max_tokens, const SearchLimits& limits,
         std::size_t most_if_endless = SIZE_MAX);

    [[nodiscard]] statespace::StateId size() const { return matrix.size(); }
    [[nodiscard]] bool takes_time(statespace::StateId state) const { return kinds[state] != StateKind::vanishing; }
    [[nodiscard]] Marking marking(statespace::StateId state) const;

    const MarkovNet& markov;
    Tokens most;
    const CompiledNet& net;
    statespace::Explorer explorer;
    std::uint64_t spare_bytes;  ///< what the memory limit leaves for a reduction
    RateMatrix matrix;
    std::vector<StateKind> kinds;
    std::vector<Tokens> levels;  ///< by state; empty unless the truncation cut something off
};

}  // namespace pnsim::markov
