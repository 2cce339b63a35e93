// The breadth-first search of a net's state classes.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "pnsim/analysis/reach.hpp"
#include "statespace/explicit/listed_space.hpp"
#include "statespace/timed/class_rule.hpp"

namespace pnsim::statespace::timed {

/// The graph of state classes, numbered in breadth-first order. Each path from class 0 is a run that the net can make.
class ClassGraph final : public ListedSpace {
public:
    /// The net and `finals` must outlive it. `most_work` limits the bytes of the classes that are made, new or not.
    ClassGraph(const CoreNet& net, Clocks clocks, const FinalMarkings* finals, SearchLimits limits,
               std::uint64_t most_work);

    /// Searches until all classes are expanded, a limit is met, or there are at least `pause_at` classes. After a pause
    /// it returns Cutoff::none, and can be called again.
    Cutoff run(std::size_t pause_at);

    /// Whether no class is left to expand. It may still have left out timings.
    [[nodiscard]] bool is_exhausted() const { return expanded() == states(); }
    [[nodiscard]] bool has_omitted() const { return has_omitted_; }
    [[nodiscard]] std::uint64_t work() const { return work_; }
    [[nodiscard]] const std::map<TransitionId, Omission>& omissions() const { return rule_.omissions(); }
    [[nodiscard]] const ClockPlan& plan() const { return rule_.plan(); }
    [[nodiscard]] bool has_rounded() const { return rule_.table().scale().has_rounded(); }
    /// Sets the numbers of states, edges, deadlocks and vanishing states, all of which count distinct markings.
    void count_markings(Reachability& found) const;

    [[nodiscard]] StateId parent(StateId state) const { return links_[state].parent; }
    /// The transition that leads from the parent to the class.
    [[nodiscard]] TransitionId arrival(StateId state) const { return links_[state].transition; }
    /// Whether the two classes differ in their markings only.
    [[nodiscard]] bool have_same_clocks(StateId a, StateId b) const;

    [[nodiscard]] const CoreNet& net() const override { return net_; }
    [[nodiscard]] bool is_complete() const override { return is_exhausted() && !has_omitted_; }
    [[nodiscard]] bool preserves_branching() const override { return false; }
    [[nodiscard]] std::vector<bool> fired() const override;
    [[nodiscard]] std::optional<StateId> first_dead() const override;
    [[nodiscard]] Path path_to(StateId state) const override;
    [[nodiscard]] Trace trace_along(const Path& path) const override;

    [[nodiscard]] std::size_t states() const override { return keys_.size(); }
    [[nodiscard]] EdgeTable edges() const override { return {first_edge_.data(), targets_.data(), expanded()}; }
    [[nodiscard]] std::span<const TransitionId> firings(StateId state) const override;
    [[nodiscard]] Tokens tokens(StateId state, PlaceId place) const override { return marking_of(state)[place]; }
    void read(StateId state, Marking& into) const override { into = marking_of(state); }
    [[nodiscard]] bool lacks_edges(StateId state) const override { return state >= expanded() || links_[state].omits; }
    [[nodiscard]] StateId marking_number(StateId state) const override { return links_[state].marking; }
    [[nodiscard]] bool is_dead(StateId state) const override { return links_[state].is_dead; }

private:
    struct Link {
        StateId parent = none;
        TransitionId transition = none;
        MarkingId marking = 0;
        bool omits = false;
        bool is_dead = false;
    };

    [[nodiscard]] std::size_t expanded() const { return first_edge_.size() - 1; }
    [[nodiscard]] const Marking& marking_of(StateId state) const {
        return rule_.table().marking(links_[state].marking);
    }
    void expand(StateId state);
    void add_successors(StateId state);
    bool add_edge(StateId state, std::size_t activity, const StateClass& next);
    bool spend(std::size_t work);
    [[nodiscard]] std::vector<double> times_along(const Path& path) const;
    bool follow(StateClass& current, TransitionId transition, StateId target,
                std::vector<TimeConstraint>& constraints) const;

    const CoreNet& net_;
    SearchLimits limits_;
    std::uint64_t most_work_;
    /// The const functions only repeat what the search has done with it.
    mutable ClassRule rule_;
    mutable KeyWriter writer_;
    /// The latest path that was given times. A deadlock is the witness of several verdicts.
    mutable Path timed_path_;
    mutable std::vector<double> times_;

    KeySet keys_;
    PagedArray<Link> links_;
    PagedArray<std::uint64_t> first_edge_;
    PagedArray<StateId> targets_;
    PagedArray<TransitionId> transitions_;
    std::size_t markings_ = 1;

    StateClass current_;
    Cutoff cutoff_ = Cutoff::none;
    bool has_omitted_ = false;
    std::uint64_t work_ = 0;
    std::uint64_t next_check_ = 0;
};

}  // namespace pnsim::statespace::timed
