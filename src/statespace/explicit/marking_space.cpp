// Answers for the explicit search, also once it has dropped its edges.
#include "statespace/explicit/marking_space.hpp"

#include <algorithm>

namespace pnsim::statespace {

void MarkingSpace::drop_needless_edges() {
    constexpr std::uint64_t edges_always_kept = 1U << 20U;
    const std::optional<StateId> dead = first_dead();
    if (!explorer_.has_edges() || explorer_.edges() <= edges_always_kept || !dead || is_final(*dead)) return;
    EdgeTable part = edges();
    const std::span<const std::uint64_t> starts(part.first, part.sources);
    part.sources = static_cast<std::size_t>(std::ranges::lower_bound(starts, edges_always_kept) - starts.begin());
    near_start_ = recurrence_in(part);
    explorer_.drop_edges();
}

Recurrence MarkingSpace::recurrence() const {
    if (explorer_.has_edges()) return ListedSpace::recurrence();
    Recurrence found = near_start_;
    std::vector<bool> recurs = may_recur();
    for (TransitionId t = 0; t < recurs.size(); ++t) {
        if (recurs[t]) recurs[net().original_of(t)] = true;
    }
    for (std::size_t t = 0; t < found.on_a_cycle.size(); ++t) {
        if (!recurs[t]) found.on_a_cycle[t] = false;
    }
    found.lost.assign(found.lost.size(), true);
    found.first_loss = found.no_return = found.first_closed = first_dead();
    found.lost_first = 0;
    found.has_separate_ends = found.has_separate_ends || explorer_.deadlocks() > 1;
    // Without cycles, the dead markings are the only closed classes.
    found.is_whole = std::ranges::count(recurs, true) == 0;
    found.has_one_closed_class = explorer_.deadlocks() == 1;
    return found;
}

Path MarkingSpace::path_to(StateId state) const {
    Path path{.states = explorer_.path_to(state)};
    path.firings = explorer_.firings_along(path.states);
    return path;
}

bool MarkingSpace::is_dead(StateId state) const {
    if (state < explorer_.expanded()) {
        if (state < first_dead().value_or(none)) return false;
        if (explorer_.has_edges()) return explorer_.targets(state).empty();
    }
    return firings(state).empty();
}

}  // namespace pnsim::statespace
