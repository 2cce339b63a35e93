// A Markov chain that resembles a net, and tells how likely each marking is to lead to a target. It only guides the
// splitting. Where it is wrong, an estimate takes longer, but has no bias.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "experiment/splitting/ageing.hpp"
#include "experiment/splitting/subnet.hpp"

namespace pnsim::experiment::splitting {

/// A hash set of markings of equal length, which numbers them in the order in which they were added.
class MarkingSet {
public:
    explicit MarkingSet(std::size_t width) : width_(width) {}

    [[nodiscard]] std::uint32_t size() const { return size_; }
    [[nodiscard]] std::span<const Tokens> operator[](std::uint32_t number) const {
        return {tokens_.data() + number * width_, width_};
    }
    /// The number of the marking, or `none`.
    [[nodiscard]] std::uint32_t find(std::span<const Tokens> marking) const { return slots_[slot_of(marking)]; }
    std::uint32_t add(std::span<const Tokens> marking);

private:
    [[nodiscard]] std::size_t slot_of(std::span<const Tokens> marking) const;

    std::size_t width_;
    std::uint32_t size_ = 0;
    std::vector<Tokens> tokens_;
    std::vector<std::uint32_t> slots_ = std::vector<std::uint32_t>(64, net::none);
};

/// Where the runs usually are, and what ends their chance of reaching the target.
struct UsualCourse {
    /// Markings of the whole net. In the steady state, a path ends when it is back in one of the commonest.
    std::vector<net::Marking> markings;
    bool is_finite = false;
    double rate_of_ending = 0;  ///< for finite runs, which are taken to end at random
    bool ends_on_condition = false;
};

/// The likelier markings of a Subnet, each with the chance of reaching the target before its path ends. A
/// state has the tokens of the places, and then the phase of each ageing clock.
class GuideChain {
public:
    /// One firing or, if the transition is `none`, the passing of a clock into its next phase.
    struct Edge {
        net::TransitionId transition = 0;
        std::uint32_t to = 0;
        double probability = 0;
        bool earns = false;
    };
    enum class Finding : std::uint8_t { found, too_large, out_of_reach };

    /// Throws Error if a formula has no meaning in some marking.
    GuideChain(const Subnet& subnet, std::span<const Ageing> ageings, const Target& target, const UsualCourse& usual);

    [[nodiscard]] Finding finding() const { return finding_; }
    [[nodiscard]] const std::vector<net::PlaceId>& places() const { return places_; }
    [[nodiscard]] const MarkingSet& markings() const { return markings_; }
    /// It is false for a marking that is so unlikely that it was not followed.
    [[nodiscard]] bool knows(std::uint32_t state) const { return states_[state].is_expanded; }
    [[nodiscard]] bool is_usual(std::uint32_t state) const { return states_[state].is_usual; }
    /// From 0 to 1. A target that is left much sooner than others counts for less than 1.
    [[nodiscard]] double chance(std::uint32_t state) const { return states_[state].chance; }
    [[nodiscard]] std::span<const Edge> edges(std::uint32_t state) const {
        return std::span(edges_).subspan(states_[state].first_edge, states_[state].edge_count);
    }
    /// The mean time for which the likeliest marking of the target lasts.
    [[nodiscard]] double stay_in_target() const { return stay_in_target_; }

private:
    struct State {
        double cost = net::infinity;  ///< about minus the logarithm of the chance of its likeliest path
        double worth = 0;             ///< the reward of one visit, if it is a target
        double chance = 0;
        std::uint32_t first_edge = 0;
        std::uint32_t edge_count = 0;
        bool is_expanded = false;
        bool is_usual = false;
    };
    class Search;

    void scale_worths();
    void solve();

    std::vector<net::PlaceId> places_;
    MarkingSet markings_;
    std::vector<State> states_;
    std::vector<Edge> edges_;
    std::vector<std::uint32_t> order_;  ///< the expanded states, by rising cost
    Finding finding_ = Finding::out_of_reach;
    double stay_in_target_ = 0;
};

}  // namespace pnsim::experiment::splitting
