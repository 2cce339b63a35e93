// The successors of a state class. Markings change by the one firing rule, and clocks start, stop and tie by the rules
// of docs/reference/semantics.md.
//
// Every state of a class that this rule makes is one that the net can reach. Where zones cannot hold all that it can
// reach, the rule follows some timings only, and says so.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "statespace/timed/claims.hpp"

namespace pnsim::statespace::timed {

/// Why some timings of a transition were not followed.
enum class Omission : std::uint8_t {
    lengths,     ///< its delay has lengths that are not known, or too many separate ones
    kept_clock,  ///< a zone cannot stop one clock while the others run, nor remember the whole of its delay
    speed,       ///< a zone cannot change the pace of one clock
    tie,         ///< its priority depends on more than the marking
    customers,   ///< see Clocks::of_copies
    clocks,      ///< see MarkingTable::Entry::beyond_reach
};

class ClassRule {
public:
    /// Is given the index of the activity that fired, and the class after it. Returns whether to go on.
    using Visit = std::function<bool(std::size_t activity, const StateClass& next)>;

    /// The net must outlive it.
    ClassRule(const net::CoreNet& net, Clocks clocks) : net_(net), plan_(net, clocks), table_(net, plan_) {}
    ClassRule(const ClassRule&) = delete;
    ClassRule(ClassRule&&) = delete;
    ClassRule& operator=(const ClassRule&) = delete;
    ClassRule& operator=(ClassRule&&) = delete;
    ~ClassRule() = default;

    /// Makes an initial class. There are several if a support has gaps, one for each way of `choices`.
    [[nodiscard]] StateClass start(Choices& choices);
    /// Returns false if `visit` stopped it.
    bool for_each_successor(const StateClass& from, const Visit& visit);

    /// Whether timings were left out since the last call.
    bool take_omission() { return std::exchange(has_omitted_, false); }
    /// For each transition that may have had timings left out, the first reason.
    [[nodiscard]] const std::map<net::TransitionId, Omission>& omissions() const { return omissions_; }

    /// While this is on, `constraints` has all that the latest class asked of the moments of its firing and its clocks.
    void record_constraints(bool on) { records_ = on; }
    [[nodiscard]] const std::vector<TimeConstraint>& constraints() const { return constraints_; }

    [[nodiscard]] const ClockPlan& plan() const { return plan_; }
    [[nodiscard]] MarkingTable& table() { return table_; }

private:
    // class_rule.cpp: which firings can be next.
    bool fire_timed(const StateClass& from, std::size_t index, const Visit& visit);
    bool fire(const StateClass& from, std::size_t index, const Clock* fired, const Visit& visit);
    bool can_be_first(const StateClass& from, net::TransitionId transition, const Clock* fired);
    [[nodiscard]] bool may_lose_tie(net::TransitionId own, net::TransitionId rival) const;
    void pass_time(const StateClass& from, const Clock* fired);
    bool move_tokens(const StateClass& from, std::size_t index, const Clock* fired);
    void finish_zone();
    void require(Moment from, Moment to, Interval distance);
    void omit(net::TransitionId transition, Omission why);

    // clock_changes.cpp: what a firing does to the clocks.
    void refresh_clocks();
    std::size_t refresh(std::size_t begin, const Activity& activity);
    [[nodiscard]] Tokens surviving_clocks(const net::Transition& transition) const;
    void stop_one(std::size_t begin, std::size_t& end);
    void redraw_infinite_delays(std::size_t begin, std::size_t end, const Activity& activity);
    void draw(Clock& clock, const Activity& activity);
    void keep_pace(Clock& clock, const Activity& activity);
    void run(Clock& clock, Interval work, std::uint32_t speed);
    void give_row(Clock& clock, Clock::Due due, Interval left);
    bool halt(Clock& clock, Omission why);
    std::optional<Ticks> pick_length(Interval lengths, net::TransitionId transition, Omission why);
    void forget(Clock& clock, Omission why);
    void claim(Clock& clock);

    const net::CoreNet& net_;
    ClockPlan plan_;
    MarkingTable table_;
    std::map<net::TransitionId, Omission> omissions_;
    bool has_omitted_ = false;
    bool records_ = false;
    std::vector<TimeConstraint> constraints_;

    // The firing that is being followed.
    net::Marking before_;
    std::vector<Bound> leads_;  ///< for each row, the bound on the firing's moment minus that row's
    Zone zone_;                 ///< the old zone, restricted to the timings in which the firing is next
    Zone::Row now_ = 0;         ///< the firing's row in `zone_`
    /// The places that the firing takes from and refills, with their tokens in between.
    std::vector<std::pair<net::PlaceId, Tokens>> refilled_;
    std::vector<Zone::Source> sources_;
    Choices choices_;
    StateClass next_;
};

}  // namespace pnsim::statespace::timed
