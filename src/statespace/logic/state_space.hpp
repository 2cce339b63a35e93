// What the verdicts and formulas ask of a search. It speaks of whole sets of states, so that a search which never lists
// its states can answer too.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "net/semantics/marking_rule.hpp"
#include "pnsim/results/reachability.hpp"

namespace pnsim::statespace {

using net::CoreNet;
using net::Marking;
using net::none;
using net::PlaceId;
using net::TransitionId;

/// Names one state of a space. The initial state is 0.
using StateId = std::uint32_t;

/// A set of the states that a search has found. It never changes, and only the space that made it can look inside.
using States = std::shared_ptr<const void>;

/// A path through a space. It has one more state than it has firings.
struct Path {
    std::vector<StateId> states{0};
    std::vector<TransitionId> firings;
};

/// The markings in which a net is meant to end: those in which `condition` holds or, without one, those listed.
struct FinalMarkings {
    std::optional<net::Formula> condition;
    std::vector<Marking> listed;
    std::string description;
};

/// The tokens in the model's own places, over all the states that were found.
struct PlaceBounds {
    Marking most;
    long double max_in_all = 0;
    /// The first state whose total of tokens differs from that of the initial marking.
    std::optional<StateId> first_other_total;
};

/// What the strongly connected components show. A closed class is a component that no firing leaves. The vectors have
/// an entry for each transition of the model.
struct Recurrence {
    std::vector<std::optional<bool>> on_a_cycle;
    std::vector<bool> lost;  ///< some closed class never fires it
    /// The nearest state of a closed class that has lost a transition, and that transition.
    std::optional<StateId> first_loss;
    TransitionId lost_first = none;
    std::optional<StateId> no_return;  ///< the nearest state of a closed class without the initial marking
    std::optional<StateId> first_closed;
    bool has_one_closed_class = false;
    bool has_separate_ends = false;  ///< two closed classes have no marking in common
    /// Every run can come to one of the closed classes that were seen, and then to each state of it.
    bool is_whole = false;
};

/// Whether a path may also stay for ever among the states that it is allowed to pass.
enum class Endless : bool { no, counts };

/// The states that a search has found, and the firings between them.
class StateSpace {
public:
    StateSpace() = default;
    StateSpace(const StateSpace&) = delete;
    StateSpace(StateSpace&&) = delete;
    StateSpace& operator=(const StateSpace&) = delete;
    StateSpace& operator=(StateSpace&&) = delete;
    virtual ~StateSpace() = default;

    [[nodiscard]] virtual const CoreNet& net() const = 0;
    [[nodiscard]] virtual bool is_complete() const = 0;
    /// Whether all that a state stands for has the same futures. A marking does, but a state class does not: each path
    /// through the classes is a run of the net, yet a run that has come to a class may be unable to take all its edges.
    [[nodiscard]] virtual bool preserves_branching() const = 0;

    /// For each transition, whether it can fire in some state.
    [[nodiscard]] virtual std::vector<bool> fired() const = 0;
    [[nodiscard]] virtual PlaceBounds place_bounds() const = 0;
    [[nodiscard]] virtual Recurrence recurrence() const = 0;

    // Each of these gives the state of its kind that the fewest firings lead to.
    [[nodiscard]] virtual std::optional<StateId> first_dead() const = 0;
    /// In a condition, Op::argument stands for whether the state is a deadlock, which a final one is not.
    [[nodiscard]] virtual std::optional<StateId> first_where(const net::Formula& condition, bool value) const = 0;
    [[nodiscard]] virtual std::optional<StateId> first_in(const States& states) const = 0;
    /// A state whose marking strictly covers a final one. It is `none` if a limit stopped the search.
    [[nodiscard]] virtual std::optional<StateId> first_above_final() const = 0;

    [[nodiscard]] virtual States where(const net::Formula& condition) const = 0;
    /// The states in which nothing can fire, whether they are final or not.
    [[nodiscard]] virtual States dead() const = 0;
    [[nodiscard]] virtual States final_states() const = 0;
    /// The states that may have firings which the search did not follow.
    [[nodiscard]] virtual States frontier() const = 0;
    [[nodiscard]] virtual States complement(const States& states) const = 0;
    [[nodiscard]] virtual States intersection(const States& a, const States& b) const = 0;
    [[nodiscard]] States either(const States& a, const States& b) const {
        return complement(intersection(complement(a), complement(b)));
    }
    [[nodiscard]] virtual bool contains(const States& states, StateId state) const = 0;
    [[nodiscard]] bool is_empty(const States& states) const { return !first_in(states); }

    /// The states with an edge into `goal`.
    [[nodiscard]] virtual States predecessors(const States& goal) const = 0;
    /// The states from which a path leads to `goal` and passes only states of `through` before that.
    [[nodiscard]] virtual States reaching(const States& through, const States& goal, Endless endless) const = 0;

    /// A shortest path from the initial state.
    [[nodiscard]] virtual Path path_to(StateId state) const = 0;
    /// Extends the path by one edge into `goal`. There must be one.
    virtual void step_into(Path& path, const States& goal) const = 0;
    /// Extends the path to the nearest state of `goal`, by way of `through`. Returns false if there is none.
    virtual bool walk_to(Path& path, const States& through, const States& goal) const = 0;
    /// Extends the path within `within` to a state on a cycle, and returns the firings of that cycle. Every state of
    /// `within` that the path can reach must have a successor in it.
    virtual std::vector<TransitionId> walk_to_cycle(Path& path, const States& within) const = 0;
    /// The path, which starts in the initial state, as a result.
    [[nodiscard]] virtual Trace trace_along(const Path& path) const = 0;
    [[nodiscard]] Trace trace_to(StateId state) const { return trace_along(path_to(state)); }
    /// The same, but a space may leave it out if it would take long.
    [[nodiscard]] virtual std::optional<Trace> witness_of(StateId state) const { return trace_to(state); }
};

}  // namespace pnsim::statespace
