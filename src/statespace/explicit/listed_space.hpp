// A state space whose states and edges are listed one by one, be they markings or state classes.
#pragma once

#include <functional>
#include <span>

#include "statespace/logic/state_space.hpp"

namespace pnsim::statespace {

/// The edges of a graph: those of state s lead to `targets[first[s]]` and on, up to those of the next state.
struct EdgeTable {
    const std::uint64_t* first = nullptr;  ///< it has `sources + 1` entries
    const StateId* targets = nullptr;
    std::size_t sources = 0;  ///< the later states have no edges in the table

    [[nodiscard]] std::span<const StateId> of(StateId state) const {
        if (state >= sources) return {};
        return {targets + first[state], targets + first[state + 1]};
    }
};

/// Answers the questions of a StateSpace from a graph whose states are numbered in breadth-first order. A search
/// supplies the graph by the functions of the first group, and `net`, `is_complete`, `preserves_branching`, `fired`,
/// `first_dead` and `path_to`. A set is one bit for each state, so it is void once the search goes on.
class ListedSpace : public StateSpace {
public:
    /// `finals` may be null, and must otherwise outlive the space.
    explicit ListedSpace(const FinalMarkings* finals) : finals_(finals) {}

    [[nodiscard]] virtual std::size_t states() const = 0;
    [[nodiscard]] virtual EdgeTable edges() const = 0;
    /// The transitions of a state's edges, in their order. The next call may overwrite them.
    [[nodiscard]] virtual std::span<const TransitionId> firings(StateId state) const = 0;
    [[nodiscard]] virtual Tokens tokens(StateId state, PlaceId place) const = 0;
    virtual void read(StateId state, Marking& into) const = 0;

    /// Whether the table may lack some of the state's edges.
    [[nodiscard]] virtual bool lacks_edges(StateId state) const { return state >= edges().sources; }
    /// The number of the state's marking. Markings are numbered in the order of their first states.
    [[nodiscard]] virtual StateId marking_number(StateId state) const { return state; }
    [[nodiscard]] virtual bool is_dead(StateId state) const;
    [[nodiscard]] bool is_final(StateId state) const;
    [[nodiscard]] bool is_final(const Marking& marking) const;
    /// The same as `first_where`, but it leaves out the states before `from`.
    [[nodiscard]] std::optional<StateId> next_where(const net::Formula& condition, bool value, StateId from) const;

    [[nodiscard]] PlaceBounds place_bounds() const override;
    [[nodiscard]] Recurrence recurrence() const override;
    [[nodiscard]] std::optional<StateId> first_where(const net::Formula& condition, bool value) const final {
        return next_where(condition, value, 0);
    }
    [[nodiscard]] std::optional<StateId> first_in(const States& states) const final;
    [[nodiscard]] std::optional<StateId> first_above_final() const final;
    [[nodiscard]] States where(const net::Formula& condition) const final;
    [[nodiscard]] States dead() const final;
    [[nodiscard]] States final_states() const final;
    [[nodiscard]] States frontier() const final;
    [[nodiscard]] States complement(const States& states) const final;
    [[nodiscard]] States intersection(const States& a, const States& b) const final;
    [[nodiscard]] bool contains(const States& states, StateId state) const final;
    [[nodiscard]] States predecessors(const States& goal) const final;
    [[nodiscard]] States reaching(const States& through, const States& goal, Endless endless) const final;
    void step_into(Path& path, const States& goal) const final;
    bool walk_to(Path& path, const States& through, const States& goal) const final;
    std::vector<TransitionId> walk_to_cycle(Path& path, const States& within) const final;
    /// It leaves the times empty.
    [[nodiscard]] Trace trace_along(const Path& path) const override;

protected:
    /// What the components of a part of the graph show. Unless that is the whole, a transition may be on a cycle that
    /// it lacks.
    [[nodiscard]] Recurrence recurrence_in(const EdgeTable& part) const;
    /// For each transition of the net, whether its effects leave open that it lies on a cycle. In a complete search.
    [[nodiscard]] std::vector<bool> may_recur() const;

private:
    [[nodiscard]] bool holds_in(const net::Formula& condition, StateId state) const;
    void follow(Path& path, StateId target) const;

    const FinalMarkings* finals_;
};

}  // namespace pnsim::statespace
