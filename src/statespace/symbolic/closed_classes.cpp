// Finds the closed classes of a symbolic state space, and the transitions on its cycles. There may be astronomically
// many classes, so it looks only for those that a verdict needs.
#include <algorithm>
#include <random>

#include "statespace/logic/cycles.hpp"
#include "statespace/symbolic/symbolic_space.hpp"

namespace pnsim::statespace::symbolic {

class SymbolicSpace::ClosedClasses {
public:
    explicit ClosedClasses(const SymbolicSpace& space)
        : space_(space),
          net_(space.net()),
          diagrams_(space.diagrams_),
          all_(space.all_),
          undecided_(all_),
          events_of_(net_.shown_transitions()),
          rules_(net_.shown_transitions()) {
        for (const Event& event : diagrams_.encoding().events) {
            const TransitionId t = net_.original_of(event.transition);
            if (t < events_of_.size()) events_of_[t].push_back(event);
        }
        found_.on_a_cycle.resize(events_of_.size());
        found_.lost.resize(events_of_.size());
    }

    Recurrence run() && {
        space_.dead_set() == empty_set ? find_classes() : note_dead_markings();
        found_.has_separate_ends = !found_.has_one_closed_class;
        found_.first_closed = space_.nearest(closed_);
        if (found_.first_closed != 0) found_.no_return = found_.first_closed;
        diagrams_.forest().budget().within(space_.steps_for_cycles_, [&] {
            find_losses();
            found_.is_whole = true;
            find_cycles();
        });
        return std::move(found_);
    }

private:
    /// A verdict shows a dead marking even where another closed class is nearer.
    void note_dead_markings() {
        closed_ = space_.dead_set();
        found_.lost.assign(found_.lost.size(), true);
        if (!found_.lost.empty()) found_.first_loss = space_.nearest(closed_);
        found_.lost_first = 0;
        found_.has_one_closed_class = closed_ == one_of(closed_) && diagrams_.reaching(all_, closed_) == all_;
    }

    void find_classes() {
        const Node start = space_.within_distance(0);
        add_class(diagrams_.reaching(all_, start) == all_ ? all_ : some_closed_class());
        found_.has_one_closed_class = undecided_ == empty_set;
        // The nearest class that loses a transition is known once all nearer markings are decided.
        for (std::size_t distance = 0; undecided_ != empty_set;) {
            const Node near = space_.can_afford(distance) ? space_.within_distance(distance) : all_;
            if (diagrams_.intersect(near, losing_) != empty_set) break;
            const Node candidates = diagrams_.intersect(near, undecided_);
            if (candidates == empty_set) ++distance;
            if (candidates != empty_set) decide(one_of(candidates));
        }
        found_.first_loss = space_.nearest(losing_);
        if (!found_.first_loss) return;
        const auto is_witness = [&](const auto& entry) {
            return losses_.size() == 1 || !space_.can_afford_path_to(*found_.first_loss) ||
                   diagrams_.contains(entry.first, space_.marking_of(*found_.first_loss));
        };
        found_.lost_first = std::ranges::find_if(losses_, is_witness)->second;
    }

    [[nodiscard]] Node one_of(Node set) const { return diagrams_.singleton(diagrams_.any_marking(set)); }

    /// A random walk soon comes near a closed class. Where it has not arrived, it starts again further on.
    Node some_closed_class() {
        std::mt19937 random(1);  // NOLINT(cert-*): the answers must not vary.
        Marking marking = diagrams_.encoding().initial;
        Marking next;
        for (std::uint64_t length = 64;; length += length / 2) {
            for (std::uint64_t i = 0; i < length; ++i) {
                const net::MarkingRule rule(net_, marking);
                const std::vector<TransitionId> firable = rule.firable();
                rule.fire(firable[random() % firable.size()], next);
                marking.swap(next);
                diagrams_.forest().budget().spend(2 * net_.transitions.size());
            }
            const Node state = diagrams_.singleton(marking);
            const Node ahead = diagrams_.reachable_from(state);
            const Node beyond = diagrams_.subtract(ahead, diagrams_.reaching(ahead, state));
            if (beyond == empty_set) return ahead;
            marking = diagrams_.any_marking(beyond);
        }
    }

    /// No firing leaves what lies ahead of a state, so whatever else leads there is in no closed class.
    void decide(Node state) {
        const Node ahead = diagrams_.reachable_from(state);
        const Node behind = diagrams_.reaching(all_, state);
        if (diagrams_.subtract(ahead, behind) == empty_set) return add_class(ahead);
        const Node entering = diagrams_.subtract(diagrams_.reaching(all_, ahead), ahead);
        undecided_ = diagrams_.subtract(undecided_, diagrams_.unite(behind, entering));
    }

    void add_class(Node members) {
        closed_ = diagrams_.unite(closed_, members);
        undecided_ = diagrams_.subtract(undecided_, diagrams_.reaching(all_, members));
        const std::vector<bool> by_event = space_.firing_in(members);
        std::vector<bool> fires(net_.transitions.size());
        for (std::size_t e = 0; e < by_event.size(); ++e) {
            if (by_event[e]) fires[net_.original_of(diagrams_.encoding().events[e].transition)] = true;
        }
        TransitionId first_lost = none;
        for (TransitionId t = 0; t < events_of_.size(); ++t) {
            if (fires[t]) found_.on_a_cycle[t] = true;
            if (!fires[t]) found_.lost[t] = true;
            if (!fires[t]) first_lost = std::min(first_lost, t);
        }
        if (first_lost == none) return;
        losing_ = diagrams_.unite(losing_, members);
        losses_.emplace_back(members, first_lost);
    }

    /// The markings of the set from which the transition leads into the set.
    Node firing_inside(Node set, TransitionId t) {
        if (!rules_[t]) rules_[t] = diagrams_.relations().rule_of(events_of_[t], diagrams_.encoding().events);
        return diagrams_.predecessors(set, set, *rules_[t]);
    }

    void find_losses() {
        for (TransitionId t = 0; t < events_of_.size() && undecided_ != empty_set; ++t) {
            if (!found_.lost[t]) found_.lost[t] = diagrams_.reaching(all_, firing_inside(all_, t)) != all_;
        }
    }

    void find_cycles() {
        if (std::ranges::all_of(found_.on_a_cycle, &std::optional<bool>::has_value)) return;
        const std::vector<bool> recurs = may_lie_on_cycles(net_, space_.fired());
        const auto may_recur = [&](const Event& event) { return recurs[event.transition]; };
        for (TransitionId t = 0; t < events_of_.size(); ++t) {
            if (std::ranges::none_of(events_of_[t], may_recur)) found_.on_a_cycle[t] = false;
        }
        // One strong component often settles most transitions. That is tried until it has failed a few times.
        int failures_left = 3;
        for (TransitionId t = 0; t < events_of_.size(); ++t) {
            if (!found_.on_a_cycle[t] && failures_left > 0) note_component_of(one_of(firing_inside(all_, t)));
            if (found_.on_a_cycle[t]) continue;
            --failures_left;
            found_.on_a_cycle[t] = can_fire_for_ever(t);
        }
    }

    void note_component_of(Node state) {
        const Node component = diagrams_.reaching(diagrams_.reachable_from(state), state);
        for (TransitionId t = 0; t < events_of_.size(); ++t) {
            if (!found_.on_a_cycle[t] && firing_inside(component, t) != empty_set) found_.on_a_cycle[t] = true;
        }
    }

    /// After Emerson and Lei: the markings that can fire it once more without leaving the set, until the set stays.
    bool can_fire_for_ever(TransitionId t) {
        Node set = all_;
        for (Node last = empty_set; set != last && set != empty_set;)
            last = std::exchange(set, diagrams_.reaching(set, firing_inside(set, t)));
        return set != empty_set;
    }

    const SymbolicSpace& space_;
    const CoreNet& net_;
    Diagrams& diagrams_;
    Node all_;
    Node undecided_;  ///< the markings that may be in a closed class that has not been found
    Node closed_ = empty_set;
    Node losing_ = empty_set;  ///< the closed classes in which some transition never fires
    std::vector<std::pair<Node, TransitionId>> losses_;
    std::vector<std::vector<Event>> events_of_;
    std::vector<std::optional<Rule>> rules_;
    Recurrence found_;
};

Recurrence SymbolicSpace::recurrence() const {
    return deep([&] { return ClosedClasses(*this).run(); });
}

}  // namespace pnsim::statespace::symbolic
