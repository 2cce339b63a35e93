// Reads from the strong components of a listed state space which transitions can fire for ever, and which are lost.
#include <algorithm>
#include <utility>

#include "statespace/explicit/components.hpp"
#include "statespace/explicit/state_bits.hpp"
#include "statespace/logic/cycles.hpp"

namespace pnsim::statespace {
namespace {

/// Judges one component after the other. It asks for the transitions of a state only while some are in doubt, because
/// a search of markings works them out anew.
class ComponentJudge {
public:
    ComponentJudge(const ListedSpace& space, const EdgeTable& edges, std::vector<bool> may_recur)
        : space_(space),
          edges_(edges),
          transitions_(space.net().shown_transitions()),
          may_recur_(std::move(may_recur)),
          last_class_(transitions_, none),
          classes_with_(transitions_),
          first_markings_(space.preserves_branching() ? 0 : space.states()) {
        for (TransitionId t = 0; t < may_recur_.size(); ++t) {
            if (may_recur_[t]) may_recur_[space.net().original_of(t)] = true;
        }
        may_recur_.resize(transitions_);
        candidates_ = in_doubt_ = static_cast<std::size_t>(std::ranges::count(may_recur_, true));
        found_.on_a_cycle.resize(transitions_);
    }

    void judge(const Component& component) {
        const auto lacks_edges = [&](StateId state) { return space_.lacks_edges(state); };
        const bool is_closed =
            component.is_closed && (space_.is_complete() || std::ranges::none_of(component.members, lacks_edges));
        is_closed ? judge_closed(component.members) : find_cycles(component);
        const auto has_no_choice = [&](StateId state) { return edges_.of(state).size() <= 1; };
        are_cycles_forced_ = are_cycles_forced_ && is_closed && std::ranges::all_of(component.members, has_no_choice);
    }

    Recurrence done(bool has_all_edges) && {
        for (std::size_t t = 0; t < transitions_; ++t) {
            found_.lost.push_back(classes_with_[t] < closed_);
            if (!found_.on_a_cycle[t] && (has_all_edges || !may_recur_[t])) found_.on_a_cycle[t] = false;
        }
        // If no cycle offers a choice, every run ends in a closed class and goes round it, whatever its clocks show.
        found_.is_whole = has_all_edges && (space_.preserves_branching() || are_cycles_forced_);
        found_.has_one_closed_class = closed_ == 1;
        return std::move(found_);
    }

private:
    void note_cycle(TransitionId t) {
        if (!std::exchange(found_.on_a_cycle[t], true)) --in_doubt_;
    }

    void find_cycles(const Component& component) {
        for (std::size_t i = 0; i < component.members.size() && in_doubt_ > 0; ++i) {
            const std::span<const StateId> targets = edges_.of(component.members[i]);
            const std::span<const TransitionId> fired = space_.firings(component.members[i]);
            for (std::size_t edge = 0; edge < targets.size(); ++edge) {
                const TransitionId t = space_.net().original_of(fired[edge]);
                if (t < transitions_ && !found_.on_a_cycle[t] && component.keeps(targets[edge])) note_cycle(t);
            }
        }
    }

    void judge_closed(std::span<const StateId> members) {
        const StateId first = std::ranges::min(members);
        std::size_t seen = 0;
        const auto note = [&](TransitionId copy) {
            const TransitionId t = space_.net().original_of(copy);
            if (t >= transitions_ || std::exchange(last_class_[t], first) == first) return;
            ++seen;
            ++classes_with_[t];
            note_cycle(t);
        };
        if (members.size() == space_.states()) {
            const std::vector<bool> fired = space_.fired();
            for (TransitionId t = 0; t < fired.size(); ++t) {
                if (fired[t]) note(t);
            }
        } else if (!edges_.of(first).empty()) {
            for (std::size_t i = 0; i < members.size() && seen < candidates_; ++i)
                std::ranges::for_each(space_.firings(members[i]), note);
        }
        if (seen < transitions_ && first < found_.first_loss.value_or(none)) {
            found_.first_loss = first;
            const auto lost = std::ranges::find_if(last_class_, [&](StateId last) { return last != first; });
            found_.lost_first = static_cast<TransitionId>(lost - last_class_.begin());
        }
        compare_markings(members, first);
        found_.first_closed = std::min(first, found_.first_closed.value_or(none));
        ++closed_;
    }

    /// Several state classes may have one marking, so closed classes of those can share markings.
    void compare_markings(std::span<const StateId> members, StateId first) {
        bool has_initial = first == 0;
        bool shares_with_first = false;
        for (std::size_t i = 0; i < members.size() && !space_.preserves_branching(); ++i) {
            const StateId marking = space_.marking_number(members[i]);
            has_initial = has_initial || marking == 0;
            if (closed_ == 0) first_markings_.add(marking);
            shares_with_first = shares_with_first || first_markings_.has(marking);
        }
        if (!has_initial) found_.no_return = std::min(first, found_.no_return.value_or(none));
        if (closed_ > 0 && !shares_with_first) found_.has_separate_ends = true;
    }

    const ListedSpace& space_;
    EdgeTable edges_;
    std::size_t transitions_;
    std::vector<bool> may_recur_;
    std::size_t candidates_ = 0;
    std::size_t in_doubt_ = 0;
    std::vector<StateId> last_class_;  ///< the first state of the last closed class that fired the transition
    std::vector<std::size_t> classes_with_;
    std::size_t closed_ = 0;
    StateBits first_markings_;  ///< of the first closed class
    bool are_cycles_forced_ = true;
    Recurrence found_;
};

}  // namespace

std::vector<bool> ListedSpace::may_recur() const {
    return is_complete() ? may_lie_on_cycles(net(), fired()) : std::vector<bool>(net().transitions.size(), true);
}

Recurrence ListedSpace::recurrence_in(const EdgeTable& part) const {
    ComponentJudge judge(*this, part, may_recur());
    for_each_component(part, states(), [&](const Component& component) { judge.judge(component); });
    return std::move(judge).done(is_complete() && part.sources == states());
}

Recurrence ListedSpace::recurrence() const { return recurrence_in(edges()); }

}  // namespace pnsim::statespace
