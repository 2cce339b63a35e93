// The two searches that find all reachable markings, and then decide whatever is left.
#pragma once

#include <map>
#include <memory>

#include "pnsim/analysis/reach.hpp"
#include "statespace/properties/agenda.hpp"
#include "statespace/properties/effort.hpp"

namespace pnsim::statespace::properties {

/// A search that goes on in each turn where it stopped.
class FullSearch {
public:
    FullSearch() = default;
    FullSearch(const FullSearch&) = delete;
    FullSearch(FullSearch&&) = delete;
    FullSearch& operator=(const FullSearch&) = delete;
    FullSearch& operator=(FullSearch&&) = delete;
    virtual ~FullSearch() = default;

    /// Returns nothing if it can go on. Otherwise it returns the limit that has ended it, or none if no limit did.
    virtual std::optional<Cutoff> take_turn(const Agenda& agenda, std::uint64_t steps) = 0;
    /// Whether it has found all the markings.
    [[nodiscard]] virtual bool is_complete() const = 0;
    [[nodiscard]] virtual bool has_proved_unbounded() const { return false; }
};

// The net and the facts must outlive these searches.
[[nodiscard]] std::unique_ptr<FullSearch> listing_search(const CoreNet& net, Facts& facts, const SearchLimits& limits,
                                                         bool keeps_edges);
/// It is null if decision diagrams cannot follow the net.
[[nodiscard]] std::unique_ptr<FullSearch> diagram_search(const CoreNet& net, Facts& facts, const SearchLimits& limits);

/// Decides formulas on a complete state space. Unlike `check_ctl`, it keeps the set of each part, so that it can be
/// stopped and resumed and formulas can share their parts, and it tells the facts what it finds on the way.
class Labelling {
public:
    Labelling(const StateSpace& space, Facts& facts) : space_(space), facts_(facts) {}

    void decide_goal(Literal goal);
    void decide_at_start(Literal formula);
    /// Frees the sets that the agenda no longer needs.
    void keep_only(const Agenda& agenda);

private:
    States states_of(Literal formula);
    States labelled(Literal formula);

    const StateSpace& space_;
    Facts& facts_;
    std::map<Literal, States> labels_;
};

}  // namespace pnsim::statespace::properties
