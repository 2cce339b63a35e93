// The chain of the rest of a net while some places are held at a fixed number of tokens. Its stationary distribution
// gives the mean drift of those places at that level.
#pragma once

#include <span>
#include <vector>

#include "markov/ctmc.hpp"

namespace pnsim::markov {

/// The mean change of a place's tokens per unit of time, or per firing if no time passes.
struct Drift {
    double mean = 0;
    double error = 0;
    double turnover = 0;  ///< the tokens that come and go

    [[nodiscard]] bool is_down() const { return mean < -error; }
    [[nodiscard]] bool is_up() const { return mean > error; }
    /// Only rounding could tell it from zero.
    [[nodiscard]] bool is_zero() const { return std::abs(mean) <= error && error <= 2 * rounding_error * turnover; }
};

/// A chain in which each held place is put back to its level after every firing, while the change is recorded.
class SaturatedChain {
public:
    /// A set of states that the chain never leaves.
    struct ClosedClass {
        std::vector<StateId> members;
        std::vector<Drift> drifts;  ///< by held place
        bool is_end = false;        ///< the net is dead or has met its condition
        double loss = 0;            ///< the share of firings that lose tokens at a limit
    };

    /// It starts from each seed, with `level` tokens in each held place. Any other place loses the tokens beyond its
    /// entry in `limits`. Throws CutShort at `most_states`, and Error if a formula has no meaning at that level.
    SaturatedChain(const MarkovNet& markov, std::span<const PlaceId> held, Tokens level, std::span<const Marking> seeds,
                   const Marking& limits, std::size_t most_states);

    [[nodiscard]] StateId size() const { return static_cast<StateId>(markings_.size()); }
    [[nodiscard]] const Marking& marking(StateId state) const { return markings_[state]; }
    [[nodiscard]] bool takes_time(StateId state) const { return takes_time_[state]; }
    /// Whether the place ever loses tokens at its limit.
    [[nodiscard]] bool overflows(PlaceId place) const { return overflows_[place]; }

    [[nodiscard]] std::vector<ClosedClass> solve(std::uint64_t spare_bytes, ThreadPool& pool,
                                                 const std::stop_token& stop) const;

    /// Whether the net can get from a seed into the class with any number of tokens in held place `i`, and never have
    /// fewer than the level there on the way.
    [[nodiscard]] bool can_grow_on_the_way_to(const ClosedClass& closed, std::size_t i) const;
    /// Whether some cycle within the class adds tokens to held place `i`.
    [[nodiscard]] bool can_grow_within(const ClosedClass& closed, std::size_t i) const;

private:
    struct Move {
        StateId target = 0;
        double rate = 0;
        bool loses = false;
        std::vector<Tokens> changes;  ///< by held place
    };
    struct Start {
        StateId state = 0;
        std::vector<Tokens> surplus;  ///< by held place: what the seed had beyond the level
    };

    [[nodiscard]] RateMatrix matrix_of(std::span<const StateId> members) const;
    [[nodiscard]] bool has_gaining_cycle(std::span<const Start> starts, const std::vector<bool>& allowed,
                                         std::size_t i) const;

    std::size_t held_count_;
    std::vector<Marking> markings_;
    std::vector<std::vector<Move>> moves_;
    std::vector<bool> takes_time_;
    std::vector<bool> overflows_;
    std::vector<Start> starts_;
    RateMatrix matrix_;
};

}  // namespace pnsim::markov
