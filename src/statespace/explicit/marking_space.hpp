// The state space of the explicit search, whose states are markings.
#pragma once

#include "statespace/explicit/explorer.hpp"
#include "statespace/explicit/listed_space.hpp"
#include "statespace/explicit/place_bounds.hpp"

namespace pnsim::statespace {

/// Presents what an explorer has found so far.
class MarkingSpace final : public ListedSpace {
public:
    MarkingSpace(Explorer& explorer, const FinalMarkings* finals) : ListedSpace(finals), explorer_(explorer) {}

    /// Once a deadlock has settled liveness and reversibility, this frees the edges of a large graph. It first notes
    /// which transitions lie on cycles near the initial marking.
    void drop_needless_edges();

    [[nodiscard]] const CoreNet& net() const override { return explorer_.net(); }
    [[nodiscard]] bool is_complete() const override { return explorer_.is_complete(); }
    [[nodiscard]] bool preserves_branching() const override { return true; }
    [[nodiscard]] std::vector<bool> fired() const override { return explorer_.fired(); }
    [[nodiscard]] PlaceBounds place_bounds() const override { return find_place_bounds(explorer_); }
    [[nodiscard]] Recurrence recurrence() const override;
    [[nodiscard]] std::optional<StateId> first_dead() const override { return explorer_.first_deadlock(); }
    [[nodiscard]] Path path_to(StateId state) const override;

    [[nodiscard]] std::size_t states() const override { return explorer_.states(); }
    [[nodiscard]] EdgeTable edges() const override { return explorer_.edge_table(); }
    [[nodiscard]] std::span<const TransitionId> firings(StateId state) const override {
        return explorer_.firable(state, scratch_);
    }
    [[nodiscard]] Tokens tokens(StateId state, PlaceId place) const override { return explorer_.tokens(state, place); }
    void read(StateId state, Marking& into) const override { explorer_.read(state, into); }
    [[nodiscard]] bool is_dead(StateId state) const override;

private:
    Explorer& explorer_;
    mutable Successors scratch_;
    Recurrence near_start_;
};

}  // namespace pnsim::statespace
