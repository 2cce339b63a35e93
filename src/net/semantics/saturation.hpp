// Whether a net's behaviour can still change as some of its places gain ever more tokens. A place is saturated once
// it cannot: from then on, the rest of the net sees it as an endless supply.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "net/expression/power_law.hpp"
#include "net/semantics/compiled_net.hpp"

namespace pnsim::net {

/// A set of markings, in which some places have no upper limit and are thought of as growing.
struct Region {
    /// The `growing` places have `least` tokens or more. Each other place has from none up to its bound.
    Region(const CompiledNet& net, std::span<const PlaceId> growing, Tokens least);

    std::vector<Range> tokens;  ///< by place
    std::vector<bool> grows;    ///< by place
    /// The tokens that are taken from a growing place have waited at least this long there.
    double min_wait = 0;
};

/// Something about a transition that may still change as a place grows.
struct Dependence {
    enum class Kind : std::uint8_t { enabling, arc_weight, rate, delay, priority, weight };
    TransitionId transition = 0;
    PlaceId place = 0;
    Kind kind = Kind::enabling;
};

/// "the rate of 'serve' changes with the tokens in 'queue'"
[[nodiscard]] std::string describe(const CompiledNet& net, const Dependence& dependence);

/// The firing rule over all the markings of a region, in interval arithmetic. It keeps references to its arguments.
class RegionRule {
public:
    RegionRule(const CompiledNet& net, const Region& region);

    /// Whether the transition's arcs and guard allow it to fire, as a truth value. An output place with a capacity
    /// makes a true answer uncertain.
    [[nodiscard]] PowerLaw enabling(TransitionId id) const;
    /// The rate of work of an enabled timed transition: its clocks times their speed, and times their rate if it is
    /// exponential. Only this product matters in the long run, so processor sharing has a constant rate although its
    /// clocks multiply.
    [[nodiscard]] PowerLaw rate(TransitionId id) const;
    [[nodiscard]] PowerLaw value(TransitionId id, const Formula& formula) const;
    [[nodiscard]] PowerLaw count(TransitionId id, const Count& count) const;
    [[nodiscard]] PowerLaw tokens(PlaceId place) const;

    /// The first aspect of the transition's behaviour that may change. An empty result proves that none can.
    [[nodiscard]] std::optional<Dependence> dependence(TransitionId id) const;

private:
    [[nodiscard]] PlaceId cause_of_waiting(TransitionId id, const Instruction& leaf) const;

    const CompiledNet& net_;
    const Region& region_;
    std::vector<PlaceId> growing_in_flow_;  ///< by outermost flow: one of its growing places, or none
};

/// Returns one dependence for each transition that may still change, so none if the growing places are saturated.
[[nodiscard]] std::vector<Dependence> dependences(const CompiledNet& net, const Region& region);

/// The least n such that nothing changes once each growing place has n tokens, or as many as the region gives it if
/// that is more. There is none if something changes for ever, as a rate of 1 / #q does.
[[nodiscard]] std::optional<Tokens> last_threshold(const CompiledNet& net, const Region& region);

/// Numbers of tokens, in rising order, at which to look at a net whose growing places all hold that many. They lie on
/// both sides of each threshold in the region, however far out. A span over which something changes gradually is
/// divided into about as many `pieces` as are asked for, in equal ratios.
[[nodiscard]] std::vector<Tokens> levels_of_change(const CompiledNet& net, const Region& region, std::size_t pieces);

}  // namespace pnsim::net
