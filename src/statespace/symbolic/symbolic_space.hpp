// The state space of the symbolic search, whose sets are decision diagrams.
#pragma once

#include <deque>
#include <map>

#include "statespace/symbolic/diagrams.hpp"

namespace pnsim::statespace::symbolic {

/// Answers from the diagram of all reachable markings, in which no places may be merged. Any function may throw
/// Stopped. A state gets its number when it is first named, and a nearest one is looked for only when its marking or
/// its path is needed, since that takes a search in breadth-first layers.
class SymbolicSpace final : public StateSpace {
public:
    /// `finals` may be null, and must otherwise outlive the space.
    SymbolicSpace(std::unique_ptr<Reached> reached, const FinalMarkings* finals);

    /// The greatest sum of the tokens in those places.
    [[nodiscard]] long double greatest_sum(std::span<const PlaceId> places) const;
    [[nodiscard]] Reachability::Digits counts() const;
    /// Limits the steps for two searches that no verdict depends on, and that can take far longer than all the others:
    /// the one for the cycles outside the closed classes, and the one for shortest witnesses.
    void limit_details(std::uint64_t for_cycles, std::uint64_t for_witnesses) {
        steps_for_cycles_ = for_cycles;
        steps_for_layers_ = for_witnesses;
    }
    [[nodiscard]] bool has_left_out_a_witness() const { return has_left_out_a_witness_; }

    [[nodiscard]] const CoreNet& net() const override { return *diagrams_.encoding().net; }
    [[nodiscard]] bool is_complete() const override { return true; }
    [[nodiscard]] bool preserves_branching() const override { return true; }
    [[nodiscard]] std::vector<bool> fired() const override;
    [[nodiscard]] PlaceBounds place_bounds() const override;
    [[nodiscard]] Recurrence recurrence() const override;

    [[nodiscard]] std::optional<StateId> first_dead() const override;
    [[nodiscard]] std::optional<StateId> first_where(const net::Formula& condition, bool value) const override;
    [[nodiscard]] std::optional<StateId> first_in(const States& states) const override {
        return nearest(node_of(states));
    }
    [[nodiscard]] std::optional<StateId> first_above_final() const override;

    [[nodiscard]] States where(const net::Formula& condition) const override;
    [[nodiscard]] States dead() const override;
    [[nodiscard]] States final_states() const override;
    [[nodiscard]] States frontier() const override;
    [[nodiscard]] States complement(const States& states) const override;
    [[nodiscard]] States intersection(const States& a, const States& b) const override;
    [[nodiscard]] bool contains(const States& states, StateId state) const override;
    [[nodiscard]] States predecessors(const States& goal) const override;
    [[nodiscard]] States reaching(const States& through, const States& goal, Endless endless) const override;

    [[nodiscard]] Path path_to(StateId state) const override;
    [[nodiscard]] std::optional<Trace> witness_of(StateId state) const override;
    void step_into(Path& path, const States& goal) const override;
    bool walk_to(Path& path, const States& through, const States& goal) const override;
    std::vector<TransitionId> walk_to_cycle(Path& path, const States& within) const override;
    /// It leaves the numbers of the states out.
    [[nodiscard]] Trace trace_along(const Path& path) const override;

private:
    class ClosedClasses;

    /// A state is known by its marking or, until that is needed, as the nearest that `select` keeps of a set.
    struct Named {
        std::function<Node(Node)> select;
        Marking marking;
        std::size_t distance = 0;  ///< it is no nearer than this
    };

    [[nodiscard]] static Node node_of(const States& states) { return *static_cast<const Node*>(states.get()); }
    /// Does the job on a deep stack, and returns its result.
    template <class Job>
    auto deep(const Job& job) const {
        decltype(job()) result{};
        diagrams_.forest().with_deep_stack([&] { result = job(); });
        return result;
    }
    template <class Job>
    [[nodiscard]] States states_from(const Job& job) const {
        return std::make_shared<const Node>(deep(job));
    }

    // These need the deep stack.
    [[nodiscard]] const Marking& most() const;
    [[nodiscard]] Node dead_set() const;
    [[nodiscard]] Node final_set() const;
    [[nodiscard]] Node satisfying_in(Node set, const net::Formula& condition) const;
    [[nodiscard]] Node before(Node within, Node goal) const {
        return diagrams_.predecessors(within, goal, diagrams_.firings());
    }
    /// For each event, whether it can fire in some marking of the set.
    [[nodiscard]] std::vector<bool> firing_in(Node set) const;
    /// The markings that at most so many firings lead to.
    [[nodiscard]] Node within_distance(std::size_t distance) const;
    /// Finds those markings, unless that takes more steps than are left for witnesses.
    [[nodiscard]] bool can_afford(std::size_t distance) const;
    [[nodiscard]] bool can_afford_path_to(StateId state) const;
    [[nodiscard]] const Marking& marking_of(StateId state) const;
    /// Extends the path to a marking of `goal` by one firing into each of the layers, and then one more.
    void descend(Path& path, std::span<const Node> layers, Node goal) const;
    /// Extends the path by at least one firing.
    bool leave_for(Path& path, Node through, Node goal) const;

    [[nodiscard]] std::optional<StateId> nearest(Node set) const;
    StateId name(Named named) const;

    std::unique_ptr<Reached> reached_;
    Diagrams& diagrams_;
    Node all_;
    const FinalMarkings* finals_;
    std::uint64_t steps_for_cycles_ = UINT64_MAX;
    mutable std::uint64_t steps_for_layers_ = UINT64_MAX;
    mutable bool has_left_out_a_witness_ = false;
    mutable MemoryClaim claim_;
    mutable std::optional<Marking> most_;
    mutable std::optional<Node> dead_;
    mutable std::optional<Node> final_;
    mutable std::vector<Relation> event_relations_;
    mutable std::vector<Node> within_distance_;
    mutable std::deque<Named> named_;
    mutable std::map<Node, StateId> nearest_;
};

}  // namespace pnsim::statespace::symbolic
